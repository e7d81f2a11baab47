"""Makes batches of augmented clips for action recognition, from a folder of classes.

python video.py FOLDER [--gpu]
"""

import argparse

from headrace import fn, pipeline_def, types

MEAN = (123.675, 116.28, 103.53)
STD = (58.395, 57.12, 57.375)


@pipeline_def(batch_size=4, num_threads=4, seed=1, on_error="replace")
def training_clips(folder, side, on_gpu):
    # Two seconds in 16 frames, whatever a video's own rate. A clip may start at each of them.
    clips, labels = fn.readers.video_resize(
        name="reader",
        device="gpu" if on_gpu else "cpu",
        file_root=folder,
        sampling="shuffled",
        frame_rate=8,
        sequence_length=16,
        step=1,
        resize_shorter=side * 8 // 7,
    )
    # All frames of a clip get the same crop and mirror.
    clips = fn.random_resized_crop(clips, size=side, random_area=(0.5, 1))
    clips = fn.crop_mirror_normalize(
        clips,
        mirror=fn.random.coin_flip(),
        mean=MEAN,
        std=STD,
        dtype=types.FLOAT16,
        output_layout="CFHW",
    )
    return clips, labels


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", help="with the videos in its subfolders")
    parser.add_argument("--side", type=int, default=224)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--batches", type=int, default=4)
    options = parser.parse_args()

    device_id = 0 if options.gpu else None
    pipeline = training_clips(options.folder, options.side, options.gpu, device_id=device_id)
    print(f"an epoch has {pipeline.epoch_size('reader')} clips")
    for _ in range(options.batches):
        clips, labels = (output.as_cpu().as_array() for output in pipeline.run())
        print(f"clips {clips.shape}, labels {labels.ravel().tolist()}")


if __name__ == "__main__":
    main()
