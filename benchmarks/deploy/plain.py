"""What one would write without Anyshot: FastAPI around a classifier's text models, in float32.

It stops at the features, and so does less than `anyshot serve`.
"""

import socket
import sys

import torch
import transformers
import uvicorn
from fastapi import Body, FastAPI

import anyshot
from anyshot.encoders.question import question


def main(classifier: str) -> None:
    specs = [spec for spec, _ in anyshot.load_classifier(classifier).encoders if spec.extra]
    names = [spec.name for spec in specs if not spec.reads]
    ((reader_name, options),) = ((spec.name, spec.options) for spec in specs if spec.reads)
    tokenizers = {n: transformers.AutoTokenizer.from_pretrained(n) for n in (*names, reader_name)}
    models = {name: transformers.AutoModel.from_pretrained(name) for name in names}
    reader = transformers.AutoModelForSeq2SeqLM.from_pretrained(reader_name)
    app = FastAPI()

    @app.post("/predict")
    def predict(texts: list[str] = Body(embed=True)) -> list[float]:  # noqa: B008
        with torch.inference_mode():
            features = [
                model(**tokenizers[name](texts, return_tensors="pt")).last_hidden_state.mean(1)
                for name, model in models.items()
            ]
            asked = [f"{text} {question(options)}" for text in texts]
            inputs = tokenizers[reader_name](asked, return_tensors="pt")
            start = torch.zeros((len(texts), 1), dtype=torch.long)
            read = reader.encoder(**inputs).last_hidden_state
            features.append(reader.decoder(start, encoder_hidden_states=read).last_hidden_state)
        return [float(each.sum()) for each in features]

    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


if __name__ == "__main__":
    main(sys.argv[1])
