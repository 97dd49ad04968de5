"""Writes a pretrained backbone's feature maps for `hades --feature-maps`, on the CPU.

Each layer of each image becomes OUTPUT/LAYER/NAME.npy: float16, rows x columns x channels.
"""

import argparse
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from torchvision.transforms import functional

# Takes a batch of one image and returns each layer's map as rows x columns x channels.
Backbone = Callable[[torch.Tensor], dict[str, torch.Tensor]]

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png"}
IMAGENET_MEAN = [0.485, 0.456, 0.406]
IMAGENET_DEVIATION = [0.229, 0.224, 0.225]


def load_convolutional(name: str) -> tuple[Backbone, int]:
    """A timm network's last three stages, and the stride of the coarsest."""
    import timm

    model = timm.create_model(
        f"hf-hub:{name}", pretrained=True, features_only=True, out_indices=(-3, -2, -1)
    ).eval()
    layers = model.feature_info.module_name()

    def run(batch: torch.Tensor) -> dict[str, torch.Tensor]:
        return {
            layer: maps[0].permute(1, 2, 0)
            for layer, maps in zip(layers, model(batch), strict=True)
        }

    return run, model.feature_info.reduction()[-1]


def load_transformer(name: str) -> tuple[Backbone, int]:
    """A DINOv2 model's final patch tokens, and the side of a patch."""
    import transformers

    model = transformers.AutoModel.from_pretrained(name).eval()
    patch = model.config.patch_size

    def run(batch: torch.Tensor) -> dict[str, torch.Tensor]:
        rows, columns = batch.shape[2] // patch, batch.shape[3] // patch
        tokens = model(pixel_values=batch).last_hidden_state[0, -rows * columns :]
        return {"patches": tokens.reshape(rows, columns, -1)}

    return run, patch


def read_image(path: Path, pixels: int, stride: int) -> torch.Tensor:
    """The whole image, upright, resized to about `pixels` with sides that `stride` divides."""
    image = ImageOps.exif_transpose(Image.open(path))
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey at 255.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    scale = math.sqrt(pixels / (image.width * image.height))
    width, height = (stride * max(1, round(side * scale / stride)) for side in image.size)
    resized = image.convert("RGB").resize((width, height), Image.Resampling.BICUBIC)
    tensor = functional.to_tensor(resized)
    return functional.normalize(tensor, IMAGENET_MEAN, IMAGENET_DEVIATION).unsqueeze(0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a folder of images")
    parser.add_argument("output", type=Path, help="the folder to give to --feature-maps")
    parser.add_argument("--model", default="facebook/dinov2-small", help="or timm/NAME")
    parser.add_argument("--pixels", type=int, default=320 * 240, help="the backbone's input size")
    arguments = parser.parse_args()

    paths = sorted(p for p in arguments.images.rglob("*") if p.suffix.lower() in IMAGE_SUFFIXES)
    if not paths:
        parser.error(f"{arguments.images} holds no PNG, JPEG or BMP image")
    load = load_convolutional if arguments.model.startswith("timm/") else load_transformer
    backbone, stride = load(arguments.model)

    for path in paths:
        with torch.inference_mode():
            layers = backbone(read_image(path, arguments.pixels, stride))
        name = path.relative_to(arguments.images).with_suffix(".npy")
        for layer, values in layers.items():
            target = arguments.output / layer / name
            target.parent.mkdir(parents=True, exist_ok=True)
            np.save(target, values.contiguous().half().numpy())
    print(f"wrote the maps of {len(paths)} images to {arguments.output}")


if __name__ == "__main__":
    main()
