"""Checks the sequences that go into a structure prediction, and reads the confidence of what comes out."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path


def write_fasta(path: str | Path, sequences: Mapping[str, str]) -> dict[str, int]:
    """Writes protein sequences, and returns their lengths. A colon separates the chains of a complex."""
    tidy = {name: "".join(sequence.split()).upper().removesuffix("*") for name, sequence in sequences.items()}
    for name, sequence in tidy.items():
        if not re.fullmatch(r"\w[\w.-]*", name, re.ASCII):
            raise ValueError(f"Tools name files after {name!r}. Use only letters, digits, '_', '.' and '-'.")
        if odd := sorted(set(sequence) - set("ACDEFGHIKLMNPQRSTVWYX:")):
            raise ValueError(f"{name} holds {odd}, which are not among the 20 amino acids.")
        if not all(sequence.split(":")):
            raise ValueError(f"{name} has an empty chain.")
        if len(sequence) >= 30 and set(sequence) <= set("ACGTN"):
            raise ValueError(f"{name} looks like DNA. Translate it first.")
    Path(path).write_text("".join(f">{name}\n{sequence}\n" for name, sequence in tidy.items()), newline="\n")
    return {name: len(sequence.replace(":", "")) for name, sequence in tidy.items()}


def _alpha_carbons(text: str) -> Iterator[tuple[str, float]]:
    """The chain and the B-factor of each, in the first model."""
    columns = re.findall(r"(?m)^_atom_site\.(\S+)", text)
    first_model = None
    for line in text.splitlines():
        if line.startswith("ENDMDL"):
            return
        if line.startswith("ATOM") and columns:
            atom = dict(zip(columns, line.split(), strict=True))
            first_model = first_model or atom.get("pdbx_PDB_model_num")
            if atom["label_atom_id"] == "CA" and atom.get("pdbx_PDB_model_num") == first_model:
                yield atom.get("auth_asym_id") or atom["label_asym_id"], float(atom["B_iso_or_equiv"])
        elif line.startswith("ATOM") and line[12:16].strip() == "CA":
            yield line[21], float(line[60:66])


def confidence(path: str | Path) -> dict[str, dict[str, float]]:
    """pLDDT by chain, from 0 to 100. Only for predictions: in an experimental structure that column is a B-factor."""
    atoms = list(_alpha_carbons(Path(path).read_text("utf-8")))
    if not atoms:
        raise ValueError(f"{path} holds no protein atoms.")
    scale = 100 if max(score for _, score in atoms) <= 1 else 1
    chains: dict[str, list[float]] = {}
    for chain, score in atoms:
        chains.setdefault(chain, []).append(score * scale)
    return {
        chain: {
            "residues": len(scores),
            "mean_plddt": round(sum(scores) / len(scores), 1),
            "share_below_70": round(sum(score < 70 for score in scores) / len(scores), 3),
        }
        for chain, scores in chains.items()
    }
