/** How often to try a seeded property: `many` times under `npm run test:long`, and an eighth of that under `npm test`. */
export const runs = (many) => (process.env.LONG_RUNS ? many : Math.ceil(many / 8));
