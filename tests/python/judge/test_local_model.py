"""The local back end, on miniature models that are made here."""

import json
import sys
import tomllib

import ml_dtypes
import numpy as np
import onnx
import pytest
from forge.judge.backend import JudgeError, UnjudgedError
from forge.judge.nli import CrossEncoder
from harness import ROOT, run
from packaging.requirements import Requirement
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

WORDS = ["[UNK]", "warm", "cold", "cache", "node"]
LABELS = {"0": "entailment", "1": "CONTRADICTION", "2": "neutral"}

DEBERTA = {
    "model_type": "deberta-v2",
    "id2label": LABELS,
    "vocab_size": len(WORDS),
    "hidden_size": 128,
    "intermediate_size": 128,
    "pooler_hidden_size": 128,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "hidden_act": "gelu",
    "pooler_hidden_act": "gelu",
    "layer_norm_eps": 1e-7,
    "max_position_embeddings": 64,
    "position_buckets": 8,
    "pos_att_type": ["p2c", "c2p"],
    "norm_rel_ebd": "layer_norm",
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "type_vocab_size": 0,
}

# The second logit is the id of the first word, and the others are 0.
FIRST_WORD = """
<ir_version: 9, opset_import: ["": 20]>
first_word (int64[1, n] input_ids, int64[1, n] attention_mask) => (float[1, 3] logits)
<int64[1] first = {0}, float[3] second = {0, 1, 0}> {
    seen = Mul(input_ids, attention_mask)
    id = Gather<axis = 1>(seen, first)
    real = Cast<to = 1>(id)
    logits = Mul(real, second)
}"""


def deberta_weights():
    random = np.random.RandomState(1)  # Unlike the newer generators, its stream is frozen.
    matrices = {"deberta.embeddings.word_embeddings": len(WORDS), "deberta.encoder.rel_embeddings": 16}
    matrices |= {"pooler.dense": 128, "classifier": 3}
    norms = ["deberta.embeddings.LayerNorm", "deberta.encoder.LayerNorm"]
    for layer in ("deberta.encoder.layer.0", "deberta.encoder.layer.1"):
        parts = [f"attention.self.{role}_proj" for role in ("query", "key", "value")]
        parts += ["attention.output.dense", "intermediate.dense", "output.dense"]
        matrices |= {f"{layer}.{part}": 128 for part in parts}
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
    weights = {f"{name}.weight": random.normal(0, 0.15, (rows, 128)) for name, rows in matrices.items()}
    weights |= {f"{name}.weight": random.normal(1, 0.1, 128) for name in norms}
    biased = {name: rows for name, rows in matrices.items() if "embeddings" not in name} | dict.fromkeys(norms, 128)
    weights |= {f"{name}.bias": random.normal(0, 0.1, rows) for name, rows in biased.items()}
    return {name: values.astype(np.float32) for name, values in weights.items()}


@pytest.fixture
def folder(scratch, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(scratch / "cache"))
    folder = scratch / "mini"
    folder.mkdir()
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps({"id2label": LABELS}))
    onnx.save(onnx.parser.parse_model(FIRST_WORD), folder / "model.onnx")
    return folder


def load(folder, threshold=0.5):
    return CrossEncoder(str(folder), threshold=threshold, threads=1)


def test_the_label_order_comes_from_the_config(folder):
    assert load(folder).contradiction("node", "warm") == pytest.approx(np.e**4 / (np.e**4 + 2))
    (folder / "config.json").write_text(json.dumps({"id2label": {"0": "contradiction"}}), encoding="utf-8-sig")
    assert load(folder).contradiction("node", "warm") == pytest.approx(1 / (np.e**4 + 2))


def test_a_pair_gets_the_lower_score_of_its_two_orders(folder):
    model = load(folder)
    lower = model.contradiction("warm", "node")
    assert model.compare("node", "warm") == model.compare("warm", "node") == lower


def test_a_folder_is_named_without_its_path(folder):
    assert load(folder).name == "mini"


def test_a_pair_too_long_to_read_whole_is_not_judged(folder):
    with pytest.raises(UnjudgedError, match="longer than 256 tokens"):
        load(folder).compare("warm " * 256, "cold")


# What DebertaV2ForSequenceClassification of transformers gives for the same weights, in 32 bits.
REFERENCE = [
    ("warm cache", "cold node", 0.053),
    ("warm node", "cold cache", 0.093),
    ("cold cache", "node warm", 0.759),
    ("warm " + "cache " * 9, "cold node", 0.121),
    ("node cold " * 40, "warm cache " * 5, 0.192),
]


def test_converted_weights_agree_with_the_reference_and_are_converted_once(folder, scratch):
    (folder / "config.json").write_text(json.dumps(DEBERTA))
    save_file(deberta_weights(), folder / "model.safetensors")
    model = load(folder)
    for premise, hypothesis, expected in REFERENCE:
        assert model.contradiction(premise, hypothesis) == pytest.approx(expected, abs=0.02)
    (graph,) = (scratch / "cache/forge/models").iterdir()
    written = graph.stat().st_mtime_ns
    load(folder)
    assert graph.stat().st_mtime_ns == written


@pytest.mark.parametrize("precision", [ml_dtypes.bfloat16, np.float16, np.float64])
def test_weights_of_any_usual_precision_load(folder, precision):
    (folder / "config.json").write_text(json.dumps(DEBERTA))
    save_file({name: each.astype(precision) for name, each in deberta_weights().items()}, folder / "model.safetensors")
    # In a process of its own, where this file's imports have not taught NumPy the type.
    model = f"CrossEncoder({str(folder)!r}, threshold=0.5)"
    code = f"from forge.judge.nli import CrossEncoder; print({model}.contradiction('cold cache', 'node warm'))"
    assert float(run(sys.executable, "-c", code)) == pytest.approx(0.759, abs=0.05)


def test_quantised_weights_are_refused_by_name(folder):
    (folder / "config.json").write_text(json.dumps(DEBERTA))
    save_file({name: each.astype(np.int8) for name, each in deberta_weights().items()}, folder / "model.safetensors")
    with pytest.raises(JudgeError, match="stored as I8"):
        load(folder)


@pytest.fixture
def local(folder, start_judge):
    """Runs the judge with a model for which any two statements conflict if both begin with "node"."""

    def once(*flags):
        process = start_judge("--all-sessions", "--once", "--model", folder, "--threshold", "0.9", *flags)
        printed, complaints = process.communicate()
        assert process.returncode == 0, complaints
        return printed, complaints

    return once


def test_the_closest_conflict_of_a_belief_is_reported_and_no_more(session, local):
    session.assume("node replays are harmless")
    session.assume("node replays need a key")
    session.observe("node replays billed the card again")
    printed, complaints = local("--candidates", "4")
    assert [line.split()[:2] for line in printed.splitlines()] == [["test", "c1"], ["test", "c2"]]
    assert complaints.endswith("beliefs: 3, pairs judged: 2, contradictions reported: 2\n")
    assert {found.report.model for found in session.contradictions()} == {"mini"}


def test_it_sees_only_the_pairs_that_the_rules_left_undecided(client, local):
    changed, doubted, apart, decided = (client.session(name) for name in ("changed", "doubted", "apart", "decided"))
    changed.observe("node replays billed the card again")
    changed.did("Rewrote the handler")
    changed.observe("node replays are harmless")
    doubted.assume("node replays are harmless", confidence=0.3)
    doubted.observe("node replays billed the card again")
    apart.observe("node 2 has RMS 1.0")
    apart.observe("node 3 has RMS 1.6")
    decided.observe("node size is 24 bytes", claims="node.size = 24 B")
    decided.observe("node size is 32 bytes", claims="node.size = 32 B")
    assert "pairs judged: 0," in local()[1]


def test_the_extra_leaves_room_for_what_transformers_pins():
    project = tomllib.loads((ROOT / "client/python/pyproject.toml").read_text())["project"]
    wanted = {each.name: each.specifier for each in map(Requirement, project["optional-dependencies"]["judge"])}
    for name, version in [("tokenizers", "0.22.2"), ("tokenizers", "0.23.3"), ("huggingface-hub", "0.36.2")]:
        assert version in wanted[name]


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("config.json", None, "has no config.json"),
        ("config.json", "{", "cannot load the model"),
        ("config.json", '{"id2label": {"0": "NEGATIVE", "1": "POSITIVE"}}', "not an NLI model"),
        ("tokenizer.json", "[]", "cannot load the model"),
        ("model.onnx", None, "optimum-cli export onnx"),
        ("model.onnx", "cut short", "cannot load the model"),
    ],
)
def test_a_faulty_folder_is_explained(folder, name, content, complaint):
    (folder / name).unlink()
    if content:
        (folder / name).write_text(content)
    with pytest.raises(JudgeError, match=complaint):
        load(folder)
