/**
 * Shares a whole number out in proportion to weights, as whole numbers that add up to it exactly. Rounding the running
 * sum keeps every share within one of its true value. Weights that are all zero count as equal.
 */
export function apportion(total: number, weights: readonly number[]): number[] {
  const whole = weights.reduce((a, b) => a + b, 0);
  let running = 0;
  let given = 0;
  return weights.map((weight, index) => {
    running += weight;
    const reached = Math.round(total * (whole > 0 ? running / whole : (index + 1) / weights.length));
    const share = reached - given;
    given = reached;
    return share;
  });
}
