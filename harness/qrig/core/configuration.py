"""The dimensions of a TLS configuration, which several workloads have."""

from qrig.core.trial import Column, Dimension, Metric

PLAIN = "none"  # the key exchange of a session with no TLS
CONFIGURATION = (
    Dimension("kex", in_configuration=True),
    Dimension("sig", in_configuration=True),
    Dimension("verify", "truth", words=("", "verify"), in_configuration=True),
)
READ_BACK = (Column("negotiated_kex", reads_back="kex"), Column("negotiated_sig", reads_back="sig"))
FIRST_RESPONSE_TIME = Metric("first_response_time_us", "Time to the first response", "µs")
# Why a session failed, by its status. Fields of the agent's reply in braces are filled in.
SESSION_CAUSES = {
    "unreachable": "nothing is listening at the server's address",
    "timeout": "the server did not answer in time",
    "bad-ca": "the CA certificate did not load (wolfSSL error {detail})",
    "untrusted-certificate": "the server's certificate is not from our CA (wolfSSL error {detail})",
    "expired-certificate": "a certificate has expired",
    "premature-certificate": "a certificate is not valid yet",
    "wrong-name": "the server's certificate is for another name",
    "refused": "the server ended the session (TLS alert {detail})",
    "wrong-group": "the session used the key exchange {negotiated_kex}",
    "wrong-signature": "the server signed with {negotiated_sig}",
    "wrong-cipher": "the session used another cipher",
}
