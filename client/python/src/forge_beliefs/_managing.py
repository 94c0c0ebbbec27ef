"""The operations on a session as a whole, and on the daemon."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Unpack

from forge_beliefs import _deletion, v1
from forge_beliefs._calls import Call, listing, operation
from forge_beliefs._inputs import Ref, Texts, WriteOptions, id_of, texts
from forge_beliefs._investigating import Investigating
from forge_beliefs._names import value_of
from forge_beliefs._querying import Querying
from forge_beliefs._reasoning import Reasoning
from forge_beliefs._recording import Recording, result
from forge_beliefs._results import Result

_IMPORT_PIECE_BYTES = 1 << 20


class SessionOperations(Investigating, Recording, Querying, Reasoning):
    @operation
    def poll(self) -> Call[Result]:
        """Your verdict and the news since your last write. It is a write that changes no belief."""
        return self._write(v1.UpdateSettingsRequest(), v1.UpdateSettingsResponse, {}).then(result)

    @operation
    def configure(
        self,
        *,
        threshold: float | None = None,
        disable: Texts = (),
        enable: Texts = (),
        max_to_rms_ratio: float | None = None,
        noise: float | None = None,
        **options: Unpack[WriteOptions],
    ) -> Call[Result]:
        """Changes the settings that `status` shows. Patterns go by names such as "measurement_conflict"."""
        request = v1.UpdateSettingsRequest(
            threshold=threshold,
            disable_patterns=[value_of(v1.Pattern, name) for name in texts(disable)],
            enable_patterns=[value_of(v1.Pattern, name) for name in texts(enable)],
            max_to_rms_ratio=max_to_rms_ratio,
            noise=noise,
        )
        return self._write(request, v1.UpdateSettingsResponse, options).then(result)

    @listing
    def history(self, belief: Ref = "", *, from_revision: int = 0) -> Call[Iterable[v1.Event]]:
        """What happened in the session, or to one belief, oldest first."""
        request = v1.ListHistoryRequest(belief_id=id_of(belief), from_revision=from_revision)
        return self._read(request, v1.ListHistoryResponse).then(lambda page: page.events)

    @operation
    def checkpoint(self, name: str, **options: Unpack[WriteOptions]) -> Call[Result]:
        """Names the present state, so that it can be forked later."""
        return self._write(v1.CreateCheckpointRequest(name=name), v1.CreateCheckpointResponse, options).then(result)

    @listing
    def checkpoints(self) -> Call[Iterable[v1.Checkpoint]]:
        """The checkpoints, oldest first."""
        return self._read(v1.ListCheckpointsRequest(), v1.ListCheckpointsResponse).then(lambda page: page.checkpoints)

    @operation
    def delete(self, *, uid: str = "", **options: Unpack[WriteOptions]) -> Call[None]:
        """Erases the session for good, if it exists; with a `uid`, only if it has that. A retry spares a successor."""
        options["request_id"] = options.get("request_id") or _deletion.ID_PREFIX + uid
        return self._write(v1.DeleteSessionRequest(uid=uid), v1.DeleteSessionResponse, options).then(lambda _: None)

    def _fork(self, name: str, at: str | int | None, options: WriteOptions) -> Call[v1.ForkSessionResponse]:
        request = v1.ForkSessionRequest(new_session=name)
        if isinstance(at, str):
            request.checkpoint = at
        elif at is not None:
            request.at_revision = at
        return self._write(request, v1.ForkSessionResponse, options)

    def _import_head(self, options: WriteOptions) -> v1.ImportSessionRequest:
        return v1.ImportSessionRequest(session=self.name, options=self._write_options(options))


def import_pieces(head: v1.ImportSessionRequest, data: bytes) -> Iterator[v1.ImportSessionRequest]:
    starts = range(0, len(data), _IMPORT_PIECE_BYTES)
    return itertools.chain([head], (v1.ImportSessionRequest(data=data[i : i + _IMPORT_PIECE_BYTES]) for i in starts))


class DaemonOperations:
    @listing
    def sessions(self, prefix: str = "") -> Call[Iterable[v1.Session]]:
        """The sessions that you may read, by name, each with its goal, state, authors and open contradictions."""
        return Call.of(v1.ListSessionsRequest(prefix=prefix), v1.ListSessionsResponse).then(lambda page: page.sessions)

    @operation
    def backup(self, name: str = "") -> Call[v1.CreateBackupResponse]:
        """Copies every session into the daemon's backup folder, while writes go on."""
        return Call.of(v1.CreateBackupRequest(name=name), v1.CreateBackupResponse)
