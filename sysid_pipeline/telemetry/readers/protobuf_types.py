"""Protobuf messages in MCAP, as plain data."""

from typing import Any

from mcap_protobuf.decoder import DecoderFactory

from sysid_pipeline.telemetry.readers.messages import Decoder


def protobuf_decoder(schema: Any) -> Decoder | None:
    """None if the file's descriptors are missing or damaged."""
    try:
        decode = DecoderFactory().decoder_for("protobuf", schema)
    except Exception:  # the topic stays listed, but is not decoded
        return None
    return decode and (lambda payload: _plain(decode(payload)))


def _plain(message: Any) -> dict[str, Any]:
    """Unlike protobuf's own `MessageToDict`, this keeps stamps, 64-bit integers and NaN as numbers."""
    content: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        value, nested = getattr(message, field.name), field.message_type
        if nested and nested.GetOptions().map_entry:
            content[field.name] = [_entry(key, value[key]) for key in sorted(value)]
        elif field.is_repeated:
            content[field.name] = list(map(_plain, value) if nested else value)
        elif field.has_presence and not message.HasField(field.name):
            content[field.name] = float("nan") if isinstance(value, float) else None
        elif not isinstance(value, bytes):
            content[field.name] = _plain(value) if nested else value
    return content


def _entry(key: object, value: Any) -> dict[str, Any]:
    return {"name": str(key)} | (_plain(value) if hasattr(value, "DESCRIPTOR") else {"value": value})
