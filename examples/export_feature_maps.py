"""Writes a pretrained backbone's feature maps for `hades --feature-maps`, on the CPU.

Each layer of each image becomes OUTPUT/LAYER/NAME.npy: float16, rows x columns x channels.
"""

import argparse
import inspect
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from PIL import ExifTags, Image
from torchvision.transforms import functional

# Normalises an image as its model was trained, and returns each layer's map as
# rows x columns x channels.
Backbone = Callable[[Image.Image], dict[str, torch.Tensor]]

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png"}
EXIF_PREFIX = b"Exif\0\0"
TURN_OF_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def load_convolutional(name: str) -> tuple[Backbone, int]:
    """A timm network's last three stages, and the stride of the coarsest."""
    import timm

    model = timm.create_model(
        f"hf-hub:{name}", pretrained=True, features_only=True, out_indices=(-3, -2, -1)
    ).eval()
    layers = model.feature_info.module_name()
    config = timm.data.resolve_model_data_config(model)

    def run(image: Image.Image) -> dict[str, torch.Tensor]:
        pixels = functional.normalize(functional.to_tensor(image), config["mean"], config["std"])
        return {
            layer: maps[0].permute(1, 2, 0)
            for layer, maps in zip(layers, model(pixels.unsqueeze(0)), strict=True)
        }

    return run, model.feature_info.reduction()[-1]


def load_transformer(name: str) -> tuple[Backbone, int]:
    """A vision transformer's final patch tokens, and the side of a patch."""
    import transformers

    model = transformers.AutoModel.from_pretrained(name).eval()
    patch = getattr(model.config, "patch_size", None)
    if not isinstance(patch, int):
        raise SystemExit(f"{name} is no plain vision transformer; for a CNN, give timm/NAME")
    processor = transformers.AutoImageProcessor.from_pretrained(name)
    # DINOv2 takes any size by itself, while ViT must be told to.
    flag = "interpolate_pos_encoding"
    any_size = {flag: True} if flag in inspect.signature(model.forward).parameters else {}

    def run(image: Image.Image) -> dict[str, torch.Tensor]:
        inputs = processor(image, do_resize=False, do_center_crop=False, return_tensors="pt")
        rows, columns = image.height // patch, image.width // patch
        tokens = model(**inputs, **any_size).last_hidden_state[0, -rows * columns :]
        return {"patches": tokens.reshape(rows, columns, -1)}

    return run, patch


def upright(image: Image.Image) -> Image.Image:
    """Turns the image as hades does: by a JPEG's last EXIF segment or a PNG's eXIf chunk.

    Pillow's exif_transpose also follows XMP and PNG text chunks, which hades ignores.
    """
    image.load()  # A PNG's chunk may follow its pixels.
    segments = [data for _, data in getattr(image, "applist", []) if data.startswith(EXIF_PREFIX)]
    block = (segments[-1] if segments else image.info.get("exif", b"")).removeprefix(EXIF_PREFIX)
    if not block.startswith((b"II*\0", b"MM\0*")):
        return image
    exif = Image.Exif()
    exif.load(block)
    turn = TURN_OF_ORIENTATION.get(exif.get(ExifTags.Base.Orientation, 1))
    return image if turn is None else image.transpose(turn)


def read_image(path: Path, pixels: int, stride: int) -> Image.Image:
    """The whole image, upright, resized to about `pixels` with sides that `stride` divides."""
    image = upright(Image.open(path))
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey at 255.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    scale = math.sqrt(pixels / (image.width * image.height))
    width, height = (stride * max(1, round(side * scale / stride)) for side in image.size)
    return image.convert("RGB").resize((width, height), Image.Resampling.BICUBIC)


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
