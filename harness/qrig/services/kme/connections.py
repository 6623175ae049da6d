"""The pair keeps the default limits."""

from qrig.services.json_server.connections import Limits

__all__ = ["Limits"]
