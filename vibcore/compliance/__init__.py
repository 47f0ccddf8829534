"""What was measured, set against the limits: verdicts, share rules, complaints and an audit of the record."""

from vibcore.compliance.audit import Check, audit_record
from vibcore.compliance.judge import CANNOT_ASSESS, COMPLIES, EXCEEDS, NOT_MONITORED, VERDICTS, judge
from vibcore.compliance.ledger import Ledger
from vibcore.compliance.record import Record, measured_record

__all__ = [
    "CANNOT_ASSESS",
    "COMPLIES",
    "EXCEEDS",
    "NOT_MONITORED",
    "VERDICTS",
    "Check",
    "Ledger",
    "Record",
    "audit_record",
    "judge",
    "measured_record",
]
