import subprocess
import sys

from tests.serving import serving

# They would reach for whichever model, or read whichever folder, a generated name happens to spell.
REACH_OUTSIDE = "encoder|batch/path"


def test_schemathesis_finds_no_server_error(tmp_path):
    schema = tmp_path / "openapi.json"
    schema.write_bytes(subprocess.check_output([sys.executable, "-m", "anyshot.server.schema"]))
    with serving("demo", cwd=tmp_path) as (_, api):
        options = {
            "--url": str(api.base_url).removesuffix("/api/"),
            "--header": f"Authorization: {api.headers['Authorization']}",
            "--checks": "not_a_server_error",
            "--phases": "coverage,fuzzing",
            "--max-examples": "15",
            "--request-timeout": "300",
            "--suppress-health-check": "all",
            "--seed": "0",
            "--exclude-path-regex": REACH_OUTSIDE,
            "--generation-database": "none",
        }
        command = [sys.executable, "-m", "schemathesis.cli", "run", schema]
        run = subprocess.run(
            [*command, *(f"{name}={value}" for name, value in options.items())],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
        )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "passed" in run.stdout
