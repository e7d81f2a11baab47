"""Trains a classifier in timm's style: RandAugment, erasing, MixUp, CutMix and repeated images.

python classification.py imagenet/train imagenet/val --model resnet50
"""

import argparse

import timm
import torch
from timm.data import Mixup, create_transform

from headrace import Loader

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("train", help="a folder of classes, or a pattern of shards")
parser.add_argument("validation")
parser.add_argument("--model", default="resnet50")
parser.add_argument("--classes", type=int, default=1000)
parser.add_argument("--size", type=int, default=224)
parser.add_argument("--batch-size", type=int, default=256)
parser.add_argument("--epochs", type=int, default=300)
options = parser.parse_args()
device = "cuda" if torch.cuda.is_available() else "cpu"

augment = create_transform(
    options.size,
    is_training=True,
    auto_augment="rand-m9-mstd0.5-inc1",
    interpolation="bicubic",
    re_prob=0.25,
    re_mode="pixel",
)
mix = Mixup(mixup_alpha=0.8, cutmix_alpha=1.0, label_smoothing=0.1, num_classes=options.classes)
evaluate = create_transform(options.size, interpolation="bicubic", crop_pct=0.95)

shared = {"batch_size": options.batch_size, "device": device}
train = Loader(options.train, transform=[augment, mix], repeats=3, drop_last=True, **shared)
validation = Loader(options.validation, transform=evaluate, train=False, **shared)

model = timm.create_model(options.model, num_classes=options.classes).to(device)
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3, weight_decay=0.05)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, options.epochs)

for epoch in range(options.epochs):
    model.train()
    for images, targets in train:
        loss = torch.nn.functional.cross_entropy(model(images), targets)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    schedule.step()

    model.eval()
    with torch.no_grad():
        hits = torch.cat([model(images).argmax(1) == labels for images, labels in validation])
    print(f"epoch {epoch}: loss {loss.item():.3f}, top-1 {hits.float().mean().item():.1%}")
