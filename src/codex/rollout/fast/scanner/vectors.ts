// AssemblyScript. Vectors that hold one byte sixteen times.
// V8 builds a constant vector anew at every use, in three instructions. One that is loaded stays in its register.

const table = memory.data(128 * 16, 16);
for (let byte = 0; byte < 128; byte++) v128.store(table + 16 * byte, i8x16.splat(byte as i8));

/** `byte` is ASCII. */
export function sixteen(byte: u8): v128 {
  return v128.load(table + 16 * (byte as usize));
}
