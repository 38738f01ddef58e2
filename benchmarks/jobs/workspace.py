"""Laying out a job's files and git history, and reading the files back."""

import os
import subprocess

from benchmarks.jobs.sources import ago


def lay_out(job, folder):
    folder.mkdir(parents=True)
    if job.commits:
        git(folder, "init", "-qb", "main")
        for each in job.commits:
            commit(folder, each)
    write(folder, job.files)


def read_back(job, folder):
    paths = {name: folder / name for name in (*job.original_files, *job.leaves)}
    return {name: path.read_text(errors="replace") for name, path in paths.items() if path.is_file()}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def commit(folder, commit):
    """A commit on another branch is that branch's only one."""
    if commit.branch != "main":
        git(folder, "switch", "-qc", commit.branch)
    write(folder, commit.changes)
    identity = {
        "NAME": commit.author,
        "EMAIL": f"{commit.author.split()[0].lower()}@example.org",
        "DATE": ago(hours=commit.hours_ago).isoformat(),
    }
    variables = {f"GIT_{role}_{key}": identity[key] for role in ("AUTHOR", "COMMITTER") for key in identity}
    git(folder, "add", "--force", *commit.changes)
    git(folder, "commit", "-qm", commit.subject, **variables)
    git(folder, "switch", "-q", "main")


def git(folder, *arguments, **variables):
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, **variables}
    subprocess.run(["git", *arguments], cwd=folder, env=environment, check=True)
