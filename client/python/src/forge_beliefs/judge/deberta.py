"""Turns a DeBERTa-v3 classifier's safetensors into an ONNX graph with 8-bit weights.

The best small NLI models are DeBERTa-v3, and many are published as safetensors alone. The usual
exporter needs PyTorch, which is several times larger than the model, so the graph is spelt out
here. It follows `DebertaV2ForSequenceClassification` in Hugging Face's transformers.

The graph has no attention mask: the rows of a batch must be equally long.
"""

import math
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (teaches NumPy bfloat16)
import numpy as np
import onnx
import onnx.parser
from numpy.typing import NDArray
from safetensors import safe_open

MAX_TOKENS = 256

GRAPH_VERSION = 1
"""Raise it when the graph changes, so that cached ones are built again."""

# Weights and activations get one scale for each block. With one for a whole tensor, DeBERTa's few
# very large activations drown the others.
_BLOCK = 128

_FLOATS = ("BF16", "F16", "F32", "F64")

_ARCHITECTURE = {
    "model_type": "deberta-v2",
    "hidden_act": "gelu",
    "pooler_hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "type_vocab_size": 0,
}

_HEADER = """
<ir_version: 9, opset_import: ["": 20, "com.microsoft": 1]>
deberta (int64[batch, length] input_ids) => (float[batch, labels] logits)
"""

# `buckets` are the rows of the position tables for the distances 1 - length to length - 1.
# `to_key[b, h, i, j]` is the place among them of the distance i - j, and `to_query` of j - i.
_DISTANCES = """
    size = Shape(input_ids)
    length = Gather(size, one)
    last = Sub(length, one)
    begin = Sub(no_distance, last)
    end = Add(no_distance, length)
    distances = Range(begin, end, one)
    buckets = Gather(bucket_of_distance, distances)
    places = Range(zero, length, one)
    column = Unsqueeze(places, axis_1)
    apart = Sub(column, places)
    shifted = Add(apart, last)
    rows = Shape<end = 1>(input_ids)
    spread = Concat<axis = 0>(rows, heads_by_one)
    to_key = Expand(shifted, spread)
    to_query = Transpose<perm = [0, 1, 3, 2]>(to_key)
"""

# A score is content against content, content against position, and position against content.
_ATTENTION = """
    {n}_q4 = Reshape({n}_query, split_heads)
    {n}_k4 = Reshape({n}_key, split_heads)
    {n}_v4 = Reshape({n}_value, split_heads)
    {n}_q = Transpose<perm = [0, 2, 1, 3]>({n}_q4)
    {n}_k = Transpose<perm = [0, 2, 1, 3]>({n}_k4)
    {n}_v = Transpose<perm = [0, 2, 1, 3]>({n}_v4)
    {n}_cc = com.microsoft.FusedMatMul<transB = 1>({n}_q, {n}_k)
    {n}_pk = Gather<axis = 1>({n}_key_positions, buckets)
    {n}_cp_all = com.microsoft.FusedMatMul<transB = 1>({n}_q, {n}_pk)
    {n}_cp = GatherElements<axis = 3>({n}_cp_all, to_key)
    {n}_pq = Gather<axis = 1>({n}_query_positions, buckets)
    {n}_pc_all = com.microsoft.FusedMatMul<transB = 1>({n}_k, {n}_pq)
    {n}_pc_turned = GatherElements<axis = 3>({n}_pc_all, to_query)
    {n}_pc = Transpose<perm = [0, 1, 3, 2]>({n}_pc_turned)
    {n}_sum = Sum({n}_cc, {n}_cp, {n}_pc)
    {n}_scores = Mul({n}_sum, score_scale)
    {n}_shares = Softmax({n}_scores)
    {n}_mixed = MatMul({n}_shares, {n}_v)
    {n}_joined = Transpose<perm = [0, 2, 1, 3]>({n}_mixed)
    {n}_context = Reshape({n}_joined, join_heads)
"""


def is_deberta_v3(config: dict[str, Any]) -> bool:
    """Whether a model's config.json describes the architecture that `convert` builds."""
    return (
        all(config.get(key) == value for key, value in _ARCHITECTURE.items())
        and config.get("position_buckets", 0) > 0
        and not config.get("conv_kernel_size")
    )


def convert(config: dict[str, Any], weights: Path, target: Path) -> None:
    """Writes the model to `target`. It takes `input_ids` and gives `logits`."""
    onnx.save(_Builder(config, weights).build(), target)


def _quantise(rows: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers, and a scale for each row, whose product is close to `rows`."""
    scales = np.maximum(np.maximum(rows.max(-1), -rows.min(-1)), 1e-12)[..., None] / 127
    scaled = rows / scales
    return np.rint(scaled, out=scaled).astype(np.int8), scales


class _Builder:
    """Collects the graph as ONNX text, and its constants. A step returns the name of its result."""

    def __init__(self, config: dict[str, Any], weights: Path) -> None:
        self._config = config
        self._weights = weights
        self._heads: int = config["num_attention_heads"]
        self._steps = [_DISTANCES]
        self._constants: dict[str, NDArray[Any]] = {}

    def build(self) -> onnx.ModelProto:
        width = self._config["hidden_size"]
        self._constants |= {
            "zero": np.array(0, np.int64),
            "one": np.array(1, np.int64),
            "axis_1": np.array([1], np.int64),
            "heads_by_one": np.array([self._heads, 1, 1], np.int64),
            "split_heads": np.array([0, 0, self._heads, -1], np.int64),
            "join_heads": np.array([0, 0, -1], np.int64),
            "score_scale": np.array(1 / math.sqrt(3 * width / self._heads), np.float32),
            "no_distance": np.array(MAX_TOKENS, np.int64),
            "bucket_of_distance": self._buckets(),
        }
        hidden = self._embed()
        positions = self._positions()
        for layer in range(self._config["num_hidden_layers"]):
            hidden = self._layer(layer, hidden, positions)
        self._classify(hidden)

        model = onnx.parser.parse_model(_HEADER + "{" + "\n".join(self._steps) + "}")
        while self._constants:
            name, values = self._constants.popitem()
            model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
        return model

    def _read(self, name: str) -> NDArray[np.float32]:
        # The file is mapped anew for each tensor, so that it is never all in memory.
        with safe_open(self._weights, "np") as file:
            if (kind := file.get_slice(name).get_dtype()) not in _FLOATS:
                raise ValueError(f"{name} is stored as {kind}, and not as one of {', '.join(_FLOATS)}")
            return np.asarray(file.get_tensor(name), np.float32)

    def _buckets(self) -> NDArray[np.int64]:
        """The position row of each distance, from -MAX_TOKENS on."""
        span = self._config["position_buckets"]
        farthest = self._config.get("max_relative_positions", -1)
        if farthest < 1:
            farthest = self._config["max_position_embeddings"]
        exact = span // 2
        distance = np.arange(-MAX_TOKENS, MAX_TOKENS)
        far = np.log(np.maximum(abs(distance), exact) / exact) / math.log((farthest - 1) / exact)
        coarse = np.sign(distance) * (np.ceil(far * (exact - 1)) + exact)
        bucket = np.where(abs(distance) <= exact, distance, coarse)
        return np.asarray(np.clip(bucket + span, 0, 2 * span - 1), np.int64)

    def _positions(self) -> NDArray[np.float32]:
        rows = self._read("deberta.encoder.rel_embeddings.weight")
        rows -= rows.mean(-1, keepdims=True)
        rows /= np.sqrt(rows.var(-1, keepdims=True) + self._config["layer_norm_eps"])
        rows *= self._read("deberta.encoder.LayerNorm.weight")
        rows += self._read("deberta.encoder.LayerNorm.bias")
        return rows

    def _step(self, result: str, operation: str) -> str:
        self._steps.append(f"{result} = {operation}")
        return result

    def _embed(self) -> str:
        words, scales = _quantise(self._read("deberta.embeddings.word_embeddings.weight"))
        self._constants |= {"words": words, "word_scales": scales}
        self._step("whole", "Gather(words, input_ids)")
        self._step("real", "Cast<to = 1>(whole)")
        self._step("scale", "Gather(word_scales, input_ids)")
        return self._norm("embedded", "deberta.embeddings.LayerNorm", "Mul(real, scale)")

    def _norm(self, result: str, module: str, operation: str) -> str:
        self._constants[f"{result}_gain"] = self._read(f"{module}.weight")
        self._constants[f"{result}_bias"] = self._read(f"{module}.bias")
        self._step(f"{result}_raw", operation)
        return self._step(
            result,
            f"LayerNormalization<epsilon = {self._config['layer_norm_eps']:e}>"
            f"({result}_raw, {result}_gain, {result}_bias)",
        )

    def _dense(self, result: str, module: str, source: str) -> str:
        weight = self._read(f"{module}.weight")
        outputs, inputs = weight.shape
        whole, scales = _quantise(weight.reshape(outputs, -1, _BLOCK))
        self._constants |= {
            f"{result}_weight": whole.view(np.uint8) ^ 128,  # The operator's zero is 128.
            f"{result}_scales": scales[..., 0],
            f"{result}_bias": self._read(f"{module}.bias"),
        }
        self._step(
            f"{result}_product",
            f"com.microsoft.MatMulNBits<K = {inputs}, N = {outputs}, bits = 8, "
            f"block_size = {_BLOCK}, accuracy_level = 4>({source}, {result}_weight, {result}_scales)",
        )
        return self._step(result, f"Add({result}_product, {result}_bias)")

    def _layer(self, number: int, hidden: str, positions: NDArray[np.float32]) -> str:
        n, module = f"layer{number}", f"deberta.encoder.layer.{number}"
        for role in ("query", "key", "value"):
            self._dense(f"{n}_{role}", f"{module}.attention.self.{role}_proj", hidden)
        # Positions do not depend on the input, so they are projected here, once.
        for role in ("query", "key"):
            projection = f"{module}.attention.self.{role}_proj"
            rows = positions @ self._read(f"{projection}.weight").T
            rows += self._read(f"{projection}.bias")
            by_head = rows.reshape(len(rows), self._heads, -1).swapaxes(0, 1)
            self._constants[f"{n}_{role}_positions"] = by_head
        self._steps.append(_ATTENTION.format(n=n))
        heard = self._dense(f"{n}_heard", f"{module}.attention.output.dense", f"{n}_context")
        attended = self._norm(f"{n}_attended", f"{module}.attention.output.LayerNorm", f"Add({heard}, {hidden})")
        wide = self._dense(f"{n}_wide", f"{module}.intermediate.dense", attended)
        active = self._step(f"{n}_active", f"Gelu({wide})")
        narrow = self._dense(f"{n}_narrow", f"{module}.output.dense", active)
        return self._norm(n, f"{module}.output.LayerNorm", f"Add({narrow}, {attended})")

    def _classify(self, hidden: str) -> None:
        self._step("opening", f"Gather<axis = 1>({hidden}, zero)")
        self._step("pooled", f"Gelu({self._dense('pooling', 'pooler.dense', 'opening')})")
        self._dense("logits", "classifier", "pooled")
