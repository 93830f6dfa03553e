// Several files go to the server as one zip. They are stored as they are, since the oldest
// browsers that we support cannot compress.

const CRC_TABLE = Array.from({ length: 256 }, (_value, byte) => {
  for (let bit = 0; bit < 8; bit++) byte = byte & 1 ? 0xedb88320 ^ (byte >>> 1) : byte >>> 1;
  return byte;
});
const VERSION = 20;
const UTF_8_NAMES = 0x800;
// Every file is dated 1 January 1980, so that the same files give the same id.
const DATE = 0x21;

/** @param {Uint8Array} bytes */
function crc32(bytes) {
  let crc = -1;
  for (let place = 0; place < bytes.length; place++) crc = CRC_TABLE[(crc ^ bytes[place]) & 255] ^ (crc >>> 8);
  return ~crc;
}

/** @type {(...values: number[]) => number[]} */
const shorts = (...values) => values.flatMap((value) => [value & 255, (value >>> 8) & 255]);
/** @type {(...values: number[]) => number[]} */
const longs = (...values) => values.flatMap((value) => shorts(value, value >>> 16));

/**
 * Each file follows a header. A directory that repeats those headers comes last.
 * @param {{name: string, bytes: Uint8Array<ArrayBuffer>}[]} files
 */
export function zipped(files) {
  const [contents, directory] = [/** @type {BlobPart[]} */ ([]), /** @type {number[]} */ ([])];
  let offset = 0;
  for (const { name, bytes } of files) {
    const path = new TextEncoder().encode(name);
    const sizes = longs(crc32(bytes), bytes.length, bytes.length);
    const about = [...shorts(VERSION, UTF_8_NAMES, 0, 0, DATE), ...sizes, ...shorts(path.length, 0)];
    const header = new Uint8Array([...longs(0x04034b50), ...about, ...path]);
    directory.push(...longs(0x02014b50), ...shorts(VERSION), ...about, ...shorts(0, 0, 0), ...longs(0, offset), ...path);
    contents.push(header, bytes);
    offset += header.length + bytes.length;
  }
  const counts = shorts(0, 0, files.length, files.length);
  const end = [...longs(0x06054b50), ...counts, ...longs(directory.length, offset), ...shorts(0)];
  return new Blob([...contents, new Uint8Array(directory), new Uint8Array(end)]);
}
