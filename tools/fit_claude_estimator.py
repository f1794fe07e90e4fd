"""Fit the weights in config/claude-estimator.toml against ctok, or measure their error.

    uv run tools/fit_claude_estimator.py --fit FOLDER... --measure FOLDER...

Folders are searched for Markdown. Without --fit, nothing is written.
"""

# /// script
# requires-python = ">=3.12"
# dependencies = ["ctok==1.3.0", "numpy", "scipy", "tiktoken", "tomlkit"]
# ///

import argparse
import re
import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import ctok  # type: ignore[import-untyped]
import numpy as np
import tiktoken
import tomlkit
from numpy.typing import NDArray
from scipy import optimize, sparse

type Floats = NDArray[np.float64]

CONFIG = Path(__file__).resolve().parent.parent / "config" / "claude-estimator.toml"
CLAUDE_VERSION = "4.8"
LETTERS = "_" + string.ascii_lowercase
TRIPLES = len(LETTERS) ** 3
SPELLING_STEP = 1 / 8
SPELLING_MAX = 15 * SPELLING_STEP
# Triples that the corpora hardly contain are drawn towards the cost of a letter in random text.
RARE_TRIPLE_COST = 0.3
RARE_TRIPLE_PULL = 0.3
# Below this many o200k tokens, one odd word decides a file's error.
SMALLEST_MEASURED = 200


@dataclass(frozen=True)
class Feature:
    """Counts characters of the classes `of` that follow one of the classes `after`."""

    of: list[int]
    after: list[int]


class Model:
    """The config file. Weights are one vector: o200k, the features, then the letter triples."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.document = tomlkit.parse(path.read_text(encoding="utf-8"))
        self.config = self.document.unwrap()
        self.classes = [each["name"] for each in self.config["classes"]]
        self.class_of = np.zeros(256, np.int64)
        for index, each in enumerate(self.config["classes"]):
            for first, last in each["bytes"]:
                self.class_of[first : last + 1] = index
        self.letter_of = np.zeros(256, np.int64)
        for index, letter in enumerate(string.ascii_lowercase, start=1):
            self.letter_of[[ord(letter), ord(letter.upper())]] = index
        self.features = [
            Feature(
                of=[self.classes.index(name) for name in feature["of"]],
                after=[self.classes.index(name) for name in feature.get("after", self.classes)],
            )
            for feature in self.config["features"].values()
        ]
        self.first_triple = 1 + len(self.features)

    def counts(self, texts: Sequence[str]) -> sparse.csr_array:
        """One row for each text, one column for each weight."""
        starts = [first_bytes("\n\n" + text) for text in texts]
        row = np.repeat(np.arange(len(texts)), [len(each) - 2 for each in starts])
        before, previous, current = (
            np.concatenate([each[shift : len(each) - 2 + shift] for each in starts])
            for shift in range(3)
        )

        columns = [np.array([o200k_count(text) for text in texts])]
        for feature in self.features:
            hit = np.isin(self.class_of, feature.of)[current]
            hit &= np.isin(self.class_of, feature.after)[previous]
            columns.append(np.bincount(row[hit], minlength=len(texts)))

        second = self.letter_of[previous]
        first = np.where(second > 0, self.letter_of[before], 0)
        triple = (first * len(LETTERS) + second) * len(LETTERS) + self.letter_of[current]
        in_word = triple > 0
        triples = sparse.csr_array(
            (np.ones(in_word.sum()), (row[in_word], triple[in_word])), shape=(len(texts), TRIPLES)
        )
        named = sparse.csr_array(np.array(columns, np.float64).T)
        return sparse.csr_array(sparse.hstack([named, triples]))

    def estimate(self, texts: Sequence[str]) -> Floats:
        """What src/tokens/claude.rs computes."""
        counts = self.counts(texts)
        o200k = counts[:, [0]].toarray().ravel()
        estimates: Floats = np.maximum(np.rint(counts @ self.weights()), o200k)
        return estimates

    def weights(self) -> Floats:
        spelling = np.zeros((len(LETTERS) ** 2, len(LETTERS)))
        for key, row in spelling_rows():
            spelling[row] = [int(digit, 16) for digit in self.config["spelling"][key]]
        named = [feature["weight"] for feature in self.config["features"].values()]
        return np.concatenate(
            [[self.config["o200k_weight"]], named, spelling.ravel() * SPELLING_STEP]
        )

    def save(self, weights: Floats) -> None:
        self.document["o200k_weight"] = round(float(weights[0]), 3)
        for name, weight in zip(self.config["features"], weights[1:], strict=False):
            self.document["features"][name]["weight"] = round(float(weight), 3)
        steps = np.rint(weights[self.first_triple :] / SPELLING_STEP).reshape(-1, len(LETTERS))
        for key, row in spelling_rows():
            self.document["spelling"][key] = "".join(f"{int(step):x}" for step in steps[row])
        self.path.write_text(tomlkit.dumps(self.document), encoding="utf-8")


def spelling_rows() -> list[tuple[str, int]]:
    """The key and row number of each two-letter context that can occur."""
    pairs = (first + second for first in LETTERS for second in LETTERS)
    return [(key, row) for row, key in enumerate(pairs) if key == "__" or key[1] != "_"]


def first_bytes(text: str) -> NDArray[np.uint8]:
    """The first UTF-8 byte of each character."""
    encoded = np.frombuffer(text.encode(), np.uint8)
    return np.compress((encoded & 0xC0) != 0x80, encoded)


def o200k_count(text: str) -> int:
    return len(tiktoken.get_encoding("o200k_base").encode_ordinary(text))


def claude_counts(texts: Iterable[str]) -> Floats:
    """ctok's counts without the message frame, for text that more text will follow."""
    # The closing word keeps ctok from dropping trailing newlines, as it does at a message's end.
    frame = ctok.token_count("x", CLAUDE_VERSION)
    return np.array([ctok.token_count(text + "x", CLAUDE_VERSION) - frame for text in texts], float)


def markdown_in(folder: Path) -> set[str]:
    paths = (path for path in folder.rglob("*.md") if path.is_file())
    return {path.read_text(encoding="utf-8", errors="replace") for path in paths}


def fit(model: Model, files: Iterable[str]) -> Floats:
    """Non-negative least squares on distinct paragraphs, which say far more than whole files."""
    paragraphs = sorted(
        {part for text in files for part in re.findall(r"(?s).+?(?:\n\n+|\Z)", text)}
    )
    # No corpus shows what a held-down key costs.
    paragraphs += [letter * 500 for letter in string.ascii_lowercase]
    truth = claude_counts(paragraphs)
    # A paragraph's error grows with the square root of its length.
    importance = 1 / np.sqrt(truth + 10)
    counts = sparse.csr_array(sparse.diags_array(importance) @ model.counts(paragraphs))
    is_triple = np.arange(counts.shape[1]) >= model.first_triple
    pull = np.where(is_triple, RARE_TRIPLE_PULL, 1e-9)
    # Columns differ in size by a factor of millions; the solver needs them alike.
    scale = 1 / np.sqrt(counts.power(2).sum(axis=0) + pull)

    def loss(scaled: Floats) -> tuple[float, Floats]:
        weights = scaled * scale
        error = counts @ weights - truth * importance
        drift = weights - RARE_TRIPLE_COST
        return error @ error + pull @ drift**2, 2 * scale * (counts.T @ error + pull * drift)

    lowest = np.zeros(len(scale))
    highest = np.where(is_triple, SPELLING_MAX, np.inf)
    weights = np.full(len(scale), RARE_TRIPLE_COST)
    # Triples are stored in coarse steps. Rounding the commonest first lets the rest make up for it.
    commonest = model.first_triple + np.argsort(scale[is_triple], kind="stable")
    for rounded in (0, 30, 100, 300, 1000, TRIPLES):
        fixed = commonest[:rounded]
        lowest[fixed] = highest[fixed] = np.rint(weights[fixed] / SPELLING_STEP) * SPELLING_STEP
        bounds = optimize.Bounds(lowest / scale, highest / scale)
        solution = optimize.minimize(
            loss,
            weights / scale,
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            options={"maxiter": 300},
        )
        weights = solution.x * scale
    weights[model.first_triple] = 0  # `___` is no part of a word
    return weights


def measure(model: Model, name: str, files: Iterable[str]) -> str:
    """A Markdown table row of the error on whole files."""
    texts = [text for text in files if o200k_count(text) > SMALLEST_MEASURED]
    if not texts:
        return f"| {name} | 0 | | | | | |"
    error = model.estimate(texts) / claude_counts(texts) - 1
    size = np.abs(error)
    return (
        f"| {name} | {len(texts):,} | {np.median(error):+.1%} | {np.quantile(size, 0.95):.1%} "
        f"| {size.max():.1%} | {np.mean(size <= 0.05):.1%} | {np.mean(size <= 0.12):.1%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--fit", nargs="+", type=Path, default=[], metavar="FOLDER")
    parser.add_argument("--measure", nargs="+", type=Path, default=[], metavar="FOLDER")
    parser.add_argument("--config", type=Path, default=CONFIG, metavar="FILE")
    arguments = parser.parse_args()
    if not arguments.fit and not arguments.measure:
        parser.error("give --fit, --measure or both")
    corpora = {folder: markdown_in(folder) for folder in arguments.fit + arguments.measure}
    for folder, files in corpora.items():
        if not files:
            parser.error(f"no Markdown files in {folder}")

    fitted = {text for folder in arguments.fit for text in corpora[folder]}
    if fitted:
        model = Model(arguments.config)
        model.save(fit(model, fitted))
    if arguments.measure:
        model = Model(arguments.config)
        print(
            "| corpus | files | median error | 95th percentile | worst | within 5% | within 12% |"
        )
        print("|---|---:|---:|---:|---:|---:|---:|")
        for folder in arguments.measure:
            # Projects copy files from each other, and a copy of a fitted file is not held out.
            print(measure(model, folder.name, corpora[folder] - fitted), flush=True)


if __name__ == "__main__":
    main()
