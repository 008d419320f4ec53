"""Fill in a masked word with BERT. The script itself knows nothing of logging.

pip install transformers
IPEX_LOG_LEVEL=INFO IPEX_LOG_OUTPUT=ipex.log python samples/bert_inference.py
"""

import argparse

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

MODEL = "google-bert/bert-base-uncased"


def main() -> None:
    parser = argparse.ArgumentParser(description="Fill in a masked word with BERT.")
    parser.add_argument("text", nargs="?", default="The capital of France is [MASK].")
    text = parser.parse_args().text
    if text.count("[MASK]") != 1:
        parser.error("the text must have one [MASK]")

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForMaskedLM.from_pretrained(MODEL)
    tokens = tokenizer(text, return_tensors="pt")
    with torch.inference_mode():
        logits = model(**tokens).logits[tokens.input_ids == tokenizer.mask_token_id][0]
    chances, words = logits.softmax(dim=0).topk(3)
    for chance, word in zip(chances.tolist(), words.tolist(), strict=True):
        print(f"{chance:6.1%}  {tokenizer.decode([word])}")


if __name__ == "__main__":
    main()
