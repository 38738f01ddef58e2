"""Fetches the small model from its makers, and converts it once to the format that llama.cpp reads."""

import fcntl
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import platformdirs

REPOSITORY = "HuggingFaceTB/SmolLM2-360M-Instruct"
NAME = REPOSITORY.partition("/")[2]


def model_file(precision: str) -> Path:
    folder = platformdirs.user_cache_path("nightbell", ensure_exists=True)
    target = folder / f"{NAME}-{precision}.gguf"
    with (folder / "models.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not target.exists():
            print(f"Downloading {NAME} (720 MB, this time only)…", file=sys.stderr)
            source = _download()
            print("Converting it…", file=sys.stderr)
            draft = target.with_suffix(".draft")
            _convert(source, draft, precision)
            draft.replace(target)
    return target


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        path = hf_hub_download(REPOSITORY, name)
    return Path(path).parent


def _convert(source: Path, target: Path, precision: str) -> None:
    import gguf

    shape = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name(NAME)
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{precision}"])
    _describe_network(writer, shape)
    _describe_tokenizer(writer, shape, json.loads((source / "tokenizer.json").read_bytes()))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, shape["num_hidden_layers"])
    heads = {"q_proj": shape["num_attention_heads"], "k_proj": shape["num_key_value_heads"]}
    for name, tensor in _tensors(source / "model.safetensors"):
        if count := heads.get(name.split(".")[-2]):
            # Rotary embedding pairs the two halves of a head there, and neighbouring rows here.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        kind = gguf.GGMLQuantizationType[precision if tensor.ndim > 1 else "F32"]
        renamed = names[name.removesuffix(".weight")]
        writer.add_tensor(f"{renamed}.weight", gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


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

    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([TokenType.CONTROL if token in special else TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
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
