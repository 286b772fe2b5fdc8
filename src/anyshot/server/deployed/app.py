"""The routes of a served classifier."""

from importlib.metadata import version
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, create_model

from anyshot.classifier.info import ClassifierInfo
from anyshot.server.deployed.answering import Answerer
from anyshot.server.deployed.batching import MAX_SAMPLES, RequestBatcher
from anyshot.server.failures import explain_failures
from anyshot.server.guard import Access, Guard

MAX_CHARACTERS = 200_000
"""Of all the texts of a request, which others have to wait for."""

_SOME = Field(min_length=1, max_length=MAX_SAMPLES)
_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class Texts(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # With a constraint, pydantic also refuses half of a surrogate pair, which is not Unicode.
    texts: Annotated[list[Annotated[str, Field(min_length=0)]], _SOME]


class Images(BaseModel):
    model_config = ConfigDict(extra="forbid")

    images: Annotated[list[Base64Bytes], _SOME]


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Failure(BaseModel):
    detail: str


def create_app(answerer: Answerer, access: Access) -> FastAPI:
    app = FastAPI(
        title="Anyshot classifier",
        version=version("anyshot"),
        # These pages would load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
        generate_unique_id_function=lambda route: route.name,
    )

    @app.get("/health")
    async def health() -> Health:
        """Answers once the models are loaded, also while they are busy."""
        return Health()

    # The guard checks the token. This only tells OpenAPI of it.
    app.include_router(_routes(answerer), dependencies=[Depends(HTTPBearer(auto_error=False))])
    explain_failures(app)
    app.add_middleware(Guard, access=access, public="/health")
    return app


def _routes(answerer: Answerer) -> APIRouter:
    router, batcher = APIRouter(), RequestBatcher(answerer.table)
    columns: dict[str, Any] = {
        name: (kind.to_python() | None, ...) for name, kind in answerer.columns.items()
    }
    one: Any = create_model("Prediction", **columns)
    several = create_model("Predictions", predictions=(list[one], ...))

    @router.get("/")
    async def info() -> ClassifierInfo:
        """The classes and encoders, how the classifier was made, and its measured accuracy."""
        return answerer.info

    if answerer.info.reads == "texts":

        @router.post("/predict", response_model=several)
        async def predict_texts(body: Texts) -> JSONResponse:
            """A prediction for each text, in their order."""
            if sum(map(len, body.texts)) > MAX_CHARACTERS:
                limit = f"The texts of a request may have {MAX_CHARACTERS:,} characters in all."
                raise HTTPException(413, limit)
            return JSONResponse({"predictions": await batcher.rows(body.texts)})

        return router

    @router.post("/predict", response_model=several)
    async def predict_images(body: Images) -> JSONResponse:
        """A prediction for each image file, given in Base64, in their order."""
        return JSONResponse({"predictions": await batcher.rows(body.images)})

    file = {"requestBody": {"required": True, "content": _FILE}}

    @router.post("/predict/image", response_model=one, openapi_extra=file)
    async def predict_image(request: Request) -> JSONResponse:
        """The prediction for one image file, which is the request's whole body."""
        (row,) = await batcher.rows([await request.body()])
        if row["error"]:
            raise HTTPException(400, f"Cannot use the image: {row['error'].rstrip('.')}.")
        return JSONResponse(row)

    return router
