// Loads a trace into Perfetto's own trace processor, built for the web, and prints an answer.
// Usage: node perfetto.js FOLDER_OF_ENGINE_BUNDLE TRACE QUERY, where QUERY gives one text.
const fs = require("fs");
const path = require("path");
const vm = require("vm");

const [folder, trace, query] = process.argv.slice(2);

const varint = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >>> 7)]);
const field = (number, bytes) =>
  Buffer.concat([Buffer.from([...varint(number * 8 + 2), ...varint(bytes.length)]), bytes]);
// A TraceProcessorRpcStream of one message, as in Perfetto's trace_processor.proto.
const request = (seq, method, ...rest) =>
  field(1, Buffer.concat([Buffer.from([8, seq, 16, method]), ...rest]));

// The bundle expects to be a web worker.
const worker = {
  console, performance, crypto, setTimeout, TextDecoder, URL, Uint8Array,
  WorkerGlobalScope: class {},
  location: { href: "http://worker/" },
  XMLHttpRequest: class {
    open(_method, name) {
      this.response = fs.readFileSync(path.join(folder, path.basename(name)));
    }
    send() {}
  },
};
worker.self = worker;
vm.runInNewContext(fs.readFileSync(path.join(folder, "engine_bundle.js"), "utf8"), worker);

const replies = [];
const port = { postMessage: (bytes) => replies.push(Buffer.from(bytes)) };
worker.onmessage({ data: port });

process.once("beforeExit", () => {  // by then the module is compiled
  const marked = `SELECT '<<<' || (${query}) || '>>>'`;
  for (const bytes of [
    request(0, 1, field(101, fs.readFileSync(trace))),
    request(1, 2),
    request(2, 3, field(103, field(1, Buffer.from(marked)))),
  ]) {
    port.onmessage({ data: new Uint8Array(bytes) });
  }
  const all = Buffer.concat(replies).toString();
  const answer = all.match(/<<<([[{].*?)>>>/s);
  if (!answer) throw new Error(all);
  console.log(answer[1]);
});
