import json
import os
import subprocess

REVIEW = """
import json, sys
import fiftyone as fo

folder, kind = sys.argv[1], fo.types.FiftyOneImageClassificationDataset
dataset = fo.Dataset.from_dir(folder, kind, label_field="ground_truth")
dataset.merge_dir(folder, kind, labels_path="predictions.json", label_field="predictions")
counts = [dataset.count(field) for field in (None, "ground_truth", "predictions.confidence")]
for sample in dataset.iter_samples(autosave=True):
    if sample.filename == "red0.png":
        sample["ground_truth"] = fo.Classification(label="blue")
dataset.export(labels_path=f"{folder}/reviewed.json", dataset_type=kind, label_field="ground_truth")
dataset.delete()
print(json.dumps(counts))
"""


def test_a_label_given_in_fiftyone_comes_back(project, shots, tools, tmp_path):
    before = shots(project)
    project.export(tmp_path / "out", "fiftyone")
    settings = {
        "FIFTYONE_DO_NOT_TRACK": "true",
        "FIFTYONE_DATABASE_DIR": str(tmp_path / "database"),
        "FIFTYONE_SHOW_PROGRESS_BARS": "false",
        "HOME": str(tmp_path),
    }
    command = [tools("fiftyone", "python"), "-c", REVIEW, tmp_path / "out"]
    printed = subprocess.check_output(command, env=os.environ | settings, text=True)
    assert json.loads(printed.splitlines()[-1]) == [9, 3, 6]
    project.label(tmp_path / "out" / "reviewed.json")
    assert shots(project) == before | {"red0.png": "blue"}
