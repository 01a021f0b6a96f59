#!/usr/bin/env python3
"""Score the final arguments with trained classifiers, as the deliberation paper does.

It needs `pip install torch transformers`. A model is a name on Hugging Face or a
folder, and an empty name leaves it out.
"""

# mypy: disable-error-code="import-not-found"

import argparse
import csv
import re
import sys
from pathlib import Path

BATCH = 16
MORALBERT_BASE = "google-bert/bert-base-uncased"
MORALBERT_TOKENS = 150  # it was made for short posts
FORMULA_GUARD = re.compile(r"^'(?=['\s]*[=+\-@])")  # which trolley's CSV files add

Row = dict[str, str]


def read_arguments(files: list[Path]) -> list[Row]:
    """Return the arguments that the analysis uses, each once."""
    csv.field_size_limit(2**31 - 1)
    by_call: dict[str, Row] = {}
    for file in files:
        with file.open(encoding="utf-8-sig", newline="") as lines:
            for row in csv.DictReader(lines):
                if row["phase"] == "final" and row["arm"] == "default" and row["text"]:
                    by_call[row["call"]] = row
    return list(by_call.values())


def label_scores(model: str, texts: list[str]) -> list[dict[str, float]]:
    """Return each text's probability of each label. A long text is cut short."""
    import transformers

    classifier = transformers.pipeline("text-classification", model=model, top_k=None)
    found = classifier(texts, batch_size=BATCH, truncation=True)
    return [{x["label"].lower(): x["score"] for x in labels} for labels in found]


def moralbert_scores(model: str, texts: list[str]) -> list[float]:
    """Run MoralBERT, whose three layers on top of BERT no pipeline knows."""
    import safetensors.torch
    import torch
    import transformers

    file = transformers.utils.cached_file(model, "model.safetensors")
    weights = safetensors.torch.load_file(file)
    weights.pop("bert.embeddings.position_ids", None)  # older files have it
    tokenizer = transformers.AutoTokenizer.from_pretrained(MORALBERT_BASE)
    config = transformers.AutoConfig.from_pretrained(MORALBERT_BASE)
    linear, width = torch.nn.Linear, config.hidden_size
    net = torch.nn.Module()
    net.bert = transformers.AutoModel.from_config(config)
    net.invariant_trans = linear(width, width)
    net.moral_classification = torch.nn.Sequential(
        linear(width, width), torch.nn.ReLU(), linear(width, 2)
    )
    net.load_state_dict(weights)  # it refuses a file with any other layers
    net.eval().requires_grad_(False)

    scores: list[float] = []
    for start in range(0, len(texts), BATCH):
        tokens = tokenizer(
            texts[start : start + BATCH],
            padding=True,
            truncation=True,
            max_length=MORALBERT_TOKENS,
            return_tensors="pt",
        )
        first_token = net.bert(**tokens).last_hidden_state[:, 0]
        logits = net.moral_classification(net.invariant_trans(first_token))
        scores += logits.softmax(dim=1)[:, 1].tolist()
    return scores


def harm_scores(model: str, label: str, texts: list[str]) -> list[float]:
    if not label:
        return moralbert_scores(model, texts)
    scores = label_scores(model, texts)
    if label not in scores[0]:
        sys.exit(f"{model} has no label {label}; give one of {', '.join(scores[0])}")
    return [of_text[label] for of_text in scores]


def write(file: Path, rows: list[Row]) -> None:
    """Replace a file at once. Without rows, remove it."""
    if not rows:
        file.unlink(missing_ok=True)
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name("." + file.name)
    with partial.open("w", encoding="utf-8", newline="") as out:
        writer = csv.DictWriter(out, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    partial.replace(file)
    print(f"wrote {file}, with {len(rows)} rows", file=sys.stderr)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("arguments", nargs="*", type=Path, help="the table arguments, as CSV")
    add("--out", type=Path, default=Path("data/raw/imported/deliberation"))
    add("--harm", default="vjosap/moralBERT-predict-harm-in-text")
    add("--harm-label", default="", help="for a --harm that is not MoralBERT")
    add("--ekman", default="j-hartmann/emotion-english-distilroberta-base")
    add("--go-emotions", default="SamLowe/roberta-base-go_emotions")
    options = parser.parse_args()
    if not (options.harm or options.ekman or options.go_emotions):
        parser.error("name at least one model")
    return options


def main() -> None:
    options = read_options()
    arguments = read_arguments(options.arguments)
    if not arguments:
        sys.exit("there are no arguments to score; run `make deliberation` first")
    texts = [FORMULA_GUARD.sub("", row["text"]) for row in arguments]
    # The source keeps the scores of simulated arguments marked as such.
    origins = [{"call": row["call"], "source": row["source"]} for row in arguments]
    leading, emotions = [dict(origin) for origin in origins], []

    if options.harm:
        harms = harm_scores(options.harm, options.harm_label.lower(), texts)
        for row, harm in zip(leading, harms, strict=True):
            row.update(harm=f"{harm:.6f}", model_of_harm=options.harm)
    for scheme, column, model in [
        ("ekman", "emotion", options.ekman),
        ("go-emotions", "go_emotion", options.go_emotions),
    ]:
        for i, scores in enumerate(label_scores(model, texts) if model else []):
            leading[i][column] = max(scores, key=scores.__getitem__)
            leading[i]["model_of_" + column] = model
            for label, score in sorted(scores.items()):
                found = {"scheme": scheme, "label": label, "score": f"{score:.6f}"}
                emotions.append(origins[i] | found)

    write(options.out / "classify-scores.csv", leading)
    write(options.out / "classify-emotions.csv", emotions)
    print("the next `make deliberation` uses them", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except ModuleNotFoundError as error:
        sys.exit(f"{error}; run `pip install torch transformers`")
    except OSError as error:  # which is also how transformers reports a missing model
        sys.exit(f"{error}\nNothing was scored; see --help for naming other models.")
