"""Checks what `cargo test` cannot without other programs: the manual's pipelines, and the schema.

Usage: manual.py BINARY
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import jsonschema

ROOT = Path(__file__).resolve().parent.parent


def check_schema(flowsim: Path) -> None:
    schema = json.loads(subprocess.check_output([flowsim, "schema"]))
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for model in sorted((ROOT / "models").rglob("*.toml")):
        validator.validate(tomllib.loads(model.read_text()))
    for mistake in ["station.a.sevrers = 2", "delay.a.time = { kind = 'exp', rate = 2 }"]:
        if validator.is_valid(tomllib.loads(mistake)):
            sys.exit(f"the schema lets through: {mistake}")
    print("schema: every model is valid")


def check_pipelines(flowsim: Path) -> None:
    """Runs each `sh` block, but for those that build flowsim or install something."""
    path = os.pathsep.join(
        [str(flowsim.parent), str(Path(sys.executable).parent), os.environ["PATH"]]
    )
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    blocks = [
        block
        for page in pages
        for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    ]
    pipelines = [block for block in blocks if not re.search(r"\b(cargo|pip) ", block)]
    for pipeline in pipelines:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(ROOT / "models", Path(folder) / "models")
            command = ["bash", "-eo", "pipefail", "-c", pipeline]
            environment = {**os.environ, "PATH": path}
            done = subprocess.run(
                command, cwd=folder, env=environment, capture_output=True, text=True, check=False
            )
            if done.returncode:
                sys.exit(f"this failed:\n{pipeline}\n{done.stderr}")
    print(f"manual: {len(pipelines)} pipelines ran")


if __name__ == "__main__":
    check_schema(Path(sys.argv[1]).resolve())
    check_pipelines(Path(sys.argv[1]).resolve())
