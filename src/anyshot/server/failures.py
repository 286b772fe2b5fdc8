"""Errors as plain sentences, with the status that fits."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from anyshot.errors import EXPECTED, CancelledError, OthersEditError, reason
from anyshot.messages import in_words
from anyshot.server.fields import complaint


def explain_failures(app: FastAPI) -> None:
    for expected in (*EXPECTED, CancelledError, RequestValidationError):
        app.add_exception_handler(expected, _explain)


def _explain(request: Request, error: Exception) -> JSONResponse:
    match error:
        case RequestValidationError():
            status, text = 422, complaint(error.errors()[0])
        case OthersEditError():
            return JSONResponse({"detail": error.question, "step": error.step}, 423)
        case CancelledError():
            status, text = 409, "Cancelled."
        case OSError() | MemoryError():
            status, text = 507, reason(error)
        case _:
            status, text = 400, in_words(str(error))
    return JSONResponse({"detail": text.encode(errors="replace").decode()}, status)
