// This script runs Python inside the sandbox. The page hands it in as text, with the runtime's files.
// It shares its thread with the student's code, so the page trusts nothing that it says.

const MAX_MEMORY = 512 * 2 ** 20; // Python then raises MemoryError, before a tablet would close the page.
// Output is passed on as it comes until either of these is reached. Of the rest, only the end is kept.
const LIVE = { characters: 20_000, writes: 300 };
const ENDING = 2000;
const RUN = `
import sys
from shiftlab.harness.source import run_source

def run(code, materials, words, progress):
    streams = sys.stdout, sys.stderr
    try:
        return run_source(code, materials.to_bytes(), words, progress)
    finally:
        sys.stdout, sys.stderr = streams
        for stream in streams:
            stream.flush()

run`;

// WebAssembly never gives memory back, so the page replaces a Python that has reached the limit.
let isSpent = false;

/** @param {Record<string, ArrayBuffer>} files */
async function startPython(files) {
  const scope = /** @type {any} */ (self);
  /** @param {string} name */
  const load = (name) => import(URL.createObjectURL(new Blob([files[name]], { type: "text/javascript" })));
  // Chrome starts no module worker from a frame without an origin, and Pyodide would refuse a classic one.
  scope.importScripts = undefined;
  // WebKit gives a cache even to a worker without an origin, and a further worker would have it again.
  for (let holder = scope; holder; holder = Object.getPrototypeOf(holder)) {
    for (const name of ["caches", "Worker"]) delete holder[name];
  }
  // Pyodide fetches two of its files. The policy forbids every real request, so this answers them.
  scope.fetch = async (/** @type {unknown} */ url) => new Response(files[String(url).replace(/.*\//, "")]);
  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (pages) {
    if (this.buffer.byteLength + pages * 2 ** 16 <= MAX_MEMORY) return grow.call(this, pages);
    isSpent = true;
    throw new RangeError("Out of memory");
  };
  // A browser that is too old fails here. Pyodide's own attempt would only log that, and wait for ever.
  const module = await WebAssembly.compile(files["pyodide.asm.wasm"]);
  /** @type {Promise<never>} */
  const failure = new Promise((_resolve, reject) => {
    scope.WebAssembly.instantiateStreaming = (/** @type {unknown} */ _response, /** @type {WebAssembly.Imports} */ imports) =>
      WebAssembly.instantiate(module, imports).then((instance) => ({ instance, module }), reject);
  });

  const { loadPyodide } = await load("pyodide.mjs");
  const createPyodideModule = (await load("pyodide.asm.mjs")).default;
  const lockFileContents = { info: { abi_version: "2026_0" }, packages: {} };
  const python = await Promise.race([failure, loadPyodide({ indexURL: "file:///", createPyodideModule, lockFileContents })]);
  const extractDir = python.runPython("import site; site.getsitepackages()[0]");
  for (const name of ["numpy.whl", "harness.zip"]) python.unpackArchive(files[name], "zip", { extractDir });
  const run = python.runPython(RUN);
  // WebKit can end a worker only while it runs JavaScript. Python calls some to poll this buffer.
  python.setInterruptBuffer(new Uint8Array(1));
  python.setStdin({ error: true });
  return { python, run };
}

/** @param {MessagePort} port */
function createOutput(port) {
  const decoder = new TextDecoder();
  let [characters, writes, rest] = [0, 0, ""];
  return {
    /** @param {Uint8Array} bytes */
    write(bytes) {
      const text = decoder.decode(bytes, { stream: true });
      const room = writes++ < LIVE.writes ? Math.max(0, LIVE.characters - characters) : 0;
      characters += text.length;
      if (room) port.postMessage({ printed: text.slice(0, room) });
      if (text.length <= room) return bytes.length;
      if (!rest) port.postMessage({ isCut: true });
      rest = (rest + text.slice(room)).slice(-ENDING);
      return bytes.length;
    },
    ending: () => (rest.length < ENDING ? rest : rest.slice(rest.indexOf("\n") + 1) || rest),
  };
}

addEventListener(
  "message",
  ({ ports: [port] }) => {
    /** @type {Awaited<ReturnType<typeof startPython>>} */
    let started;

    /** @param {{code: string, materials: ArrayBuffer, words: string}} job */
    function run({ code, materials, words }) {
      const { write, ending } = createOutput(port);
      started.python.setStdout({ write });
      started.python.setStderr({ write });
      /** @type {(done: number, total: number) => void} */
      const progress = (done, total) => port.postMessage({ progress: done / total });
      const pair = started.run(code, new Uint8Array(materials), words, progress);
      const [report, handIn] = pair.toJs();
      pair.destroy();
      return { report, handIn, ending: ending(), isSpent };
    }

    port.onmessage = async ({ data }) => {
      try {
        if (data.files) started = await startPython(data.files);
        port.postMessage({ answer: data.files ? {} : run(data) });
      } catch (error) {
        port.postMessage({ fault: String(error) });
      }
    };
    port.postMessage({ answer: {} });
  },
  { once: true },
);
