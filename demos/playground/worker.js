// Runs the engine under Pyodide. Everything that it needs lies beside this file.

import { loadPyodide } from "./pyodide/pyodide.mjs";

const START = `
from demos.playground import Workshop, playground
playground(Workshop(runs_page=True)).answer_json`;

let done = 0;
function counted(result) {
  postMessage({ progress: ++done / 5 });
  return result;
}

try {
  const fetched = fetch("python.zip").then((response) => response.arrayBuffer());
  const [pyodide, archive] = await Promise.all([loadPyodide().then(counted), fetched.then(counted)]);
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  counted(pyodide.unpackArchive(archive, "zip", { extractDir }));
  counted(pyodide.runPython("import numpy"));
  const answer = pyodide.runPython(START);
  self.onmessage = ({ data }) => {
    try {
      postMessage({ reply: answer(data) });
    } catch {
      postMessage({}); // Python has died
    }
  };
  counted();
} catch (error) {
  postMessage({ error: String(error) });
}
