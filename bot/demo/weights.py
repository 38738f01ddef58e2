"""Fetches the small model from its makers, and converts it once to the format that llama.cpp reads."""

import fcntl
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any

import platformdirs

# SmolLM3's own template drops earlier tool calls, so a server cannot tell that it has tools.
_CALLS = r"""{%- for call in message.tool_calls or [] -%}
{{- '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' -}}
{{- (call.function.arguments | tojson) + '}\n</tool_call>' -}}
{%- endfor -%}"""
_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}


@dataclass(frozen=True, slots=True)
class Weights:
    name: str
    download: str
    precision: str

    @property
    def repository(self) -> str:
        return f"HuggingFaceTB/{self.name}"


SIZES = {
    "360M": Weights("SmolLM2-360M-Instruct", "720 MB", "Q8_0"),
    "360M-F16": Weights("SmolLM2-360M-Instruct", "720 MB", "F16"),
    "1.7B": Weights("SmolLM2-1.7B-Instruct", "3.4 GB", "Q4_0"),
    "3B": Weights("SmolLM3-3B", "6.2 GB", "Q4_0"),
}


def model_file(size: str) -> Path:
    weights, folder = SIZES[size], platformdirs.user_cache_path("nightbell", ensure_exists=True)
    target = folder / "models" / f"{weights.name}-{weights.precision}.gguf"
    with (folder / "models.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not target.exists():
            from huggingface_hub import snapshot_download

            print(f"Downloading {weights.name} ({weights.download}, this time only)…", file=sys.stderr)
            wanted = ["config.json", "tokenizer.json", "chat_template.jinja", "model*.safetensors"]
            source = Path(snapshot_download(weights.repository, allow_patterns=wanted))
            print("Converting it…", file=sys.stderr)
            target.parent.mkdir(exist_ok=True)
            draft = target.with_suffix(".draft")
            _convert(source, draft, weights)
            draft.replace(target)
    return target


def _convert(source: Path, target: Path, weights: Weights) -> None:
    import gguf

    shape = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, shape["model_type"])
    writer.add_name(weights.name)
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{weights.precision}"])
    _describe_network(writer, shape)
    _describe_tokenizer(writer, shape, json.loads((source / "tokenizer.json").read_bytes()))
    writer.add_chat_template(_chat_template(source, shape))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, shape["num_hidden_layers"])
    heads = {"q_proj": shape["num_attention_heads"], "k_proj": shape["num_key_value_heads"]}
    for name, tensor in chain.from_iterable(map(_tensors, sorted(source.glob("*.safetensors")))):
        if count := heads.get(name.split(".")[-2]):
            # Rotary embedding pairs the two halves of a head there, and neighbouring rows here.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        # The embedding is the output layer too, and suffers most from four bits.
        precision = "Q8_0" if "embed" in name and weights.precision == "Q4_0" else weights.precision
        kind = gguf.GGMLQuantizationType[precision if tensor.ndim > 1 else "F32"]
        renamed = names[name.removesuffix(".weight")]
        writer.add_tensor(f"{renamed}.weight", gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _chat_template(source: Path, shape: dict[str, Any]) -> str:
    if shape["model_type"] == "llama":  # SmolLM2's own leaves the tools out
        return (files("bot.demo") / "chat_template.jinja").read_text()
    own = (source / "chat_template.jinja").read_text()
    mended = own.replace("{% generation %}", _CALLS).replace("{% endgeneration %}", "")
    return "{%- set enable_thinking = false -%}" + mended


def _describe_network(writer: Any, shape: dict[str, Any]) -> None:
    writer.add_block_count(shape["num_hidden_layers"])
    writer.add_context_length(shape["max_position_embeddings"])
    writer.add_embedding_length(shape["hidden_size"])
    writer.add_feed_forward_length(shape["intermediate_size"])
    writer.add_head_count(shape["num_attention_heads"])
    writer.add_head_count_kv(shape["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(shape["rms_norm_eps"])
    writer.add_rope_dimension_count(shape["hidden_size"] // shape["num_attention_heads"])
    writer.add_rope_freq_base(shape["rope_theta"])


def _describe_tokenizer(writer: Any, shape: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    from gguf import TokenType

    added = tokenizer["added_tokens"]
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    types = {
        each["content"]: TokenType.CONTROL if each["special"] else TokenType.USER_DEFINED for each in added
    }
    merges = [each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]]
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_TOKENIZERS[shape["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types([types.get(token, TokenType.NORMAL) for token in tokens])
    writer.add_token_merges(merges)
    writer.add_bos_token_id(shape["bos_token_id"])
    writer.add_eos_token_id(shape["eos_token_id"])
    writer.add_add_bos_token(False)


def _tensors(path: Path) -> Iterator[tuple[str, Any]]:
    """Each tensor as float32. The safetensors library needs PyTorch to read bfloat16."""
    import gguf
    import numpy as np

    content = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    index = json.loads(content[8:start].tobytes())
    index.pop("__metadata__", None)
    for name, entry in index.items():
        first, end = entry["data_offsets"]
        stored = np.asarray(content[start + first : start + end])
        yield name, gguf.dequantize(stored, gguf.GGMLQuantizationType[entry["dtype"]]).reshape(entry["shape"])
