// Run by Node.js in the folder of a new site. It adds bytecode to its two archives, since compiling
// would take up half of the time to the first picture, and only Pyodide's own Python can make it.

import { loadPyodide } from "./pyodide/pyodide.mjs";

const pyodide = await loadPyodide();
pyodide.mountNodeFS("/site", ".");
pyodide.runPython(`
import importlib.util, py_compile, shutil, site, sys, zipfile
from pathlib import Path

packages = site.getsitepackages()[0]
shutil.unpack_archive("/site/python.zip", packages)
from demos.playground import Workshop, playground
playground(Workshop()).answer({})
files = sorted({getattr(module, "__file__", None) or "" for module in sys.modules.values()})

def add(archive, name, file, compiled):
    Path("/tmp/source.py").write_bytes(archive.read(name))
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile("/tmp/source.py", "/tmp/code", file, True, invalidation_mode=unchecked)
    archive.writestr(zipfile.ZipInfo(compiled), Path("/tmp/code").read_bytes(), zipfile.ZIP_DEFLATED)

with (
    zipfile.ZipFile("/site/python.zip", "a") as ours,
    zipfile.ZipFile("/site/pyodide/python_stdlib.zip", "a") as standard,
):
    for file in (file for file in files if file.endswith(".py")):
        if name := file.partition(packages + "/")[2]:
            add(ours, name, file, importlib.util.cache_from_source(name))
        elif name := file.partition(".zip/")[2]:
            add(standard, name, file, name + "c")
`);
