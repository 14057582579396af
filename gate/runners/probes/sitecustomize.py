"""Runs in the checked project's Python, which finds it through PYTHONPATH.

Unlike `-p plugin`, it cannot break a command that sets its own PYTHONPATH. It is then not found,
and gate reads the runner's text instead.
"""

import sys  # pragma: no cover

# The probe gets no file name, since coverage tools would count a real file as the project's code.
if __name__ == "sitecustomize" and sys.hexversion >= 0x03080000:  # pragma: no cover
    probe = sys.modules["gate_python_probe"] = type(sys)("gate_python_probe")
    with open(__file__.rpartition("sitecustomize")[0] + "gate_python_probe.py", "rb") as source:
        exec(compile(source.read(), "<gate_python_probe>", "exec"), vars(probe))
    probe.start(__file__)
