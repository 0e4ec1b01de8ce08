"""Fetches ResNet-18 and writes what csl_resnet reads. Needs timm.

<tensor>.f32   each weight and statistic, as raw floats in PyTorch's order
images.u8      the images, resized and cropped to 224 x 224 x RGB
logits.f32     what PyTorch makes of them, in f32 on the CPU
labels.txt     the names of the classes
"""

import argparse
from pathlib import Path

import timm
import timm.data
import torch
from PIL import Image

MODEL = "hf_hub:timm/resnet18.a1_in1k"


def export(folder: Path, image_paths: list[Path]) -> None:
    photos = [Image.open(path).convert("RGB") for path in image_paths]
    model = timm.create_model(MODEL, pretrained=True).eval()
    config = timm.data.resolve_model_data_config(model)
    crop = timm.data.create_transform(**config, normalize=False)
    images = torch.stack([crop(photo) for photo in photos])
    mean, std = (torch.tensor(config[key]).view(3, 1, 1) for key in ("mean", "std"))
    with torch.no_grad():
        logits = model((images / 255 - mean) / std)

    folder.mkdir(parents=True, exist_ok=True)
    tensors = {**model.state_dict(), "input.mean": mean, "input.std": std, "logits": logits}
    for name, tensor in tensors.items():
        if tensor.is_floating_point():
            tensor.numpy().tofile(folder / f"{name}.f32")
    images.permute(0, 2, 3, 1).contiguous().numpy().tofile(folder / "images.u8")
    labels = timm.data.ImageNetInfo().label_descriptions()
    (folder / "labels.txt").write_text("".join(f"{label}\n" for label in labels))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("images", type=Path, nargs="+")
    arguments = parser.parse_args()
    export(arguments.folder, arguments.images)
