"""Build ehrqa/clinical/drugs.tsv from the FDA's National Drug Code Directory.

python -m jobs.measure.build_drug_names product.txt /usr/share/dict/american-english
"""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import click

_CREDIT = (
    "# A name, then its ingredients if it is a brand. Made by build_drug_names.py from the\n"
    "# US FDA's National Drug Code Directory of April 2019, which is in the public domain.\n"
    "# Newer generic names are from DrugBank's Open Data vocabulary, which is under CC0."
)
_APPROVED = ("NDA", "ANDA", "BLA")
_DRUGS = ("HUMAN PRESCRIPTION DRUG", "HUMAN OTC DRUG")
# Such a word says less than the next one, as in "insulin glargine".
_PREFIXES = {"insulin", "human", "recombinant", "anhydrous", "conjugated", "ethinyl"}
# Not in a small dictionary, yet seldom a prescription: analytes, fragments, classes and germs.
_NOT_DRUGS = """
acetate adenine alanine ammonium amylase angiotensin anticoagulant antidiarrheal antifungal
antihemophilic antimicrobial antithrombin arginine aspartic autologous benzyl bicarbonate candida
carbonate chloride choline chromic citrate clostridium coccidioides collagenase corticotropin
creatine cupric cysteine cytomegalovirus derma dihydro dimethyl erythropoietin estrogens
ethanolamine factive fallback ferrous fibrinogen gadolinium glutamic glutamine glycine histidine
hydroxyethyl hydroxypropyl immunoglobulin indium inosine iodinated isoleucine isopropyl lactated
lapine laurus leucine lipase lysine macadamia mangifera methionine methoxy methyl methylene
neurospora nitric nitro nitrous odocoileus ornithine ovine parathyroid phenol phenylalanine phoma
polysorbate proline prothrombin raphanus retinol rubidium rumex salix secretin serine sitotroga
sorbitol stannous taurine technetium tetrakis threonine thrombin thyrotropin trisodium tryptophan
tuberculin tyrosine vaccinia valine varicella
"""
# Drugs that even a small dictionary has.
_FAMOUS = """
acetaminophen amphetamine aspirin codeine fentanyl ibuprofen lithium methadone morphine niacin
nicotine nitroglycerin penicillin progesterone quinine streptomycin testosterone thiamine
"""
_LEAST_SHARE = 0.5  # of a brand's products, that must hold an ingredient
_MOST_INGREDIENTS = 4


def _first_word(name: str) -> str:
    words = [word for word in re.findall("[a-z]+", name.lower()) if word not in _PREFIXES]
    return words[0] if words else ""


def _products(directory: Path) -> Iterator[tuple[str, set[str]]]:
    """Each approved drug's first word, and its ingredients without their salts."""
    with directory.open(encoding="cp1252", errors="replace", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            about = " ".join([row["PHARM_CLASSES"], row["NONPROPRIETARYNAME"]]).lower()
            biologic = row["MARKETINGCATEGORYNAME"] == "BLA"
            # Extracts for allergy tests are named for foods, moulds and animals.
            extract = "allergen" in about or (biologic and "PERCUTANEOUS" in row["ROUTENAME"])
            approved = row["MARKETINGCATEGORYNAME"].startswith(_APPROVED)
            if row["PRODUCTTYPENAME"] in _DRUGS and approved and not extract:
                ingredients = {_first_word(name) for name in row["SUBSTANCENAME"].split(";")}
                yield _first_word(row["PROPRIETARYNAME"]), ingredients


def drug_table(directory: Path, ordinary: set[str]) -> dict[str, list[str]]:
    """Each name with its ingredients, which for a generic name are none."""
    products = list(_products(directory))
    unwanted = ordinary | set(_NOT_DRUGS.split())
    substances = {name for _, names in products for name in names if len(name) > 4}
    ingredients = (substances - unwanted) | set(_FAMOUS.split())
    brands = defaultdict(list)
    for brand, recipe in products:
        if len(brand) > 4 and brand not in unwanted and brand not in substances:
            brands[brand].append(recipe & ingredients)
    table: dict[str, list[str]] = {name: [] for name in ingredients}
    for brand, recipes in brands.items():
        counts = Counter(name for recipe in recipes for name in recipe)
        usual = sorted(name for name in counts if counts[name] > _LEAST_SHARE * len(recipes))
        if 0 < len(usual) <= _MOST_INGREDIENTS:
            table[brand] = usual
    return table


@click.command()
@click.argument("directory", type=click.Path(exists=True, path_type=Path))
@click.argument("word_list", type=click.Path(exists=True, path_type=Path))
@click.option("--also", type=click.Path(exists=True, path_type=Path), help="Newer generic names.")
def main(directory: Path, word_list: Path, also: Path | None) -> None:
    """Print the table. A name that is in WORD_LIST, as a word or a proper name, is left out."""
    ordinary = set(word_list.read_text(encoding="utf-8").lower().split())
    click.echo(_CREDIT)
    newer: dict[str, list[str]] = {name: [] for name in also.read_text().split()} if also else {}
    for name, ingredients in sorted((newer | drug_table(directory, ordinary)).items()):
        click.echo("\t".join([name, *ingredients]))


if __name__ == "__main__":
    main()
