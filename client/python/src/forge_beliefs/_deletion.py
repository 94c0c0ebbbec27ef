"""Ties a deletion to the session that has the name now, so that no retry can erase a successor.

A deleted session keeps no request ids, so only the uid tells the two apart. The request id that a client makes up
carries the uid too, for the caller who repeats an unsettled deletion with that id alone.
"""

from typing import Any

from forge_beliefs import v1

ID_PREFIX = "forge-uid:"
_NO_SESSION = "none"


def lookup_for(request: Any) -> v1.ListSessionsRequest | None:
    """What to ask before the request is sent, if it is a deletion that has no uid. Give `pin` the answer."""
    if not isinstance(request, v1.DeleteSessionRequest):
        return None
    if not request.uid and request.options.request_id.startswith(ID_PREFIX):
        request.uid = request.options.request_id.removeprefix(ID_PREFIX)
    return None if request.uid else v1.ListSessionsRequest(prefix=request.session, page_size=1)


def pin(request: v1.DeleteSessionRequest, found: v1.ListSessionsResponse) -> None:
    request.uid = next((each.uid for each in found.sessions if each.name == request.session), _NO_SESSION)
    if request.options.request_id == ID_PREFIX:
        request.options.request_id += request.uid
