"""Reads the standard OTEL_* variables that say whether anything is exported."""

import os

from adapters.telemetry.requests import Telemetry
from domain.errors import InvalidError


def telemetry_from_environment() -> Telemetry:
    if not (signals := exported_signals()):
        return Telemetry()
    from adapters.telemetry.open_telemetry import OpenTelemetry

    return OpenTelemetry(signals)


def exported_signals() -> list[str]:
    if os.environ.get("OTEL_SDK_DISABLED", "").lower() == "true":
        return []
    return [signal for signal in ("TRACES", "METRICS") if _is_exported(signal)]


def _is_exported(signal: str) -> bool:
    endpoint, protocol = (
        os.environ.get(f"OTEL_EXPORTER_OTLP_{signal}_{name}")
        or os.environ.get(f"OTEL_EXPORTER_OTLP_{name}")
        for name in ("ENDPOINT", "PROTOCOL")
    )
    exporter = os.environ.get(f"OTEL_{signal}_EXPORTER", "").lower() or (endpoint and "otlp")
    if not exporter or exporter == "none":
        return False
    if (exporter, protocol or "http/protobuf") != ("otlp", "http/protobuf"):
        raise InvalidError(
            f"OTEL_{signal}_EXPORTER must be otlp or none, and the protocol http/protobuf."
        )
    return True
