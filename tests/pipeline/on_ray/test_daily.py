"""Skipping, forgetting and healing with real workers. tests.runs has the details."""

import os
import re
import stat
import subprocess

import boto3
import pytest

from ehrqa import InputError, Run
from tests.runs.clinic import Clinic, everything_in, inbox, message
from tests.support import BIN, ROOT, read_rows

pytestmark = pytest.mark.slow


def test_the_nightly_recipe_over_three_days(cluster, tmp_path):
    clinic = Clinic(tmp_path)
    recipe = re.search(r"```sh\n(# nightly.*?)```", (ROOT / "docs/operating.md").read_text(), re.S)[
        1
    ]
    options = ["--profile=profile.toml", "--set=answer.word_limit=500", "--set=run.access=group"]
    first = [message("zqana", 0), message("zqben", 0)]
    drafted = []
    for day, messages in enumerate([first, first, [*first, message("zqana", 1)]]):
        clinic.write(messages)
        path = {"PATH": f"{BIN}:{os.environ['PATH']}"}
        command = ["sh", "-c", recipe, "nightly.sh", str(day), *options]
        subprocess.run(command, cwd=tmp_path, env=os.environ | path, check=True)
        drafted.append([row["case_id"] for row in read_rows(tmp_path / f"drafts/{day}.jsonl")])
    assert drafted == [["zqana-m0", "zqben-m0"], [], ["zqana-m1"]]
    assert Run(tmp_path / "runs/1").to_dataset().count() == 0
    made = [*tmp_path.glob("runs/**/*"), *tmp_path.glob("drafts/*")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in made} == {0o660, 0o2770}


def test_forgetting_healing_and_skipping_on_s3(cluster, s3_endpoint, tmp_path):
    s3, clinic = boto3.client("s3", endpoint_url=s3_endpoint), Clinic(tmp_path)
    s3.create_bucket(Bucket="daily")
    clinic.write(inbox(1)[:3])
    clinic.run(out="s3://daily/mon", answer__word_limit=500)
    expected = clinic.rows()[1:]
    s3.put_object(Bucket="daily", Key="mon/.killed.partial", Body=b"zqana")
    clinic.forget("zqana")
    assert clinic.rows() == expected

    for key in (item["Key"] for item in s3.list_objects(Bucket="daily")["Contents"]):
        if key.endswith("0001-000000.parquet") and "/vote/" not in key:
            s3.put_object(Bucket="daily", Key=key, Body=b"PAR1")
        elif key.endswith("0000-000000.parquet") and "/prepare/" in key:
            s3.delete_object(Bucket="daily", Key=key)
    assert sorted(clinic.status()["damaged"].values()) == ["damaged"] * 3 + ["missing"]
    with pytest.raises(InputError, match="is damaged"):
        Run(clinic.out).to_dataset()
    clinic.run(answer__word_limit=500)
    assert clinic.rows() == expected
    assert "zqana" not in everything_in(clinic.out)

    clinic.run("--skip", "s3://daily/mon", out="s3://daily/tue")
    assert clinic.status()["skipped"] == {"already_done": 3}
