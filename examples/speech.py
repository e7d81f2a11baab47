"""Makes Whisper's log-mel features from audio files, and transcribes them.

python speech.py FILE...                                # the features alone
python speech.py --model openai/whisper-tiny FILE...    # needs PyTorch and transformers
"""

import argparse

import numpy as np

from headrace import fn, math, pipeline_def

RATE = 16000
SAMPLES = 30 * RATE  # Whisper hears exactly 30 seconds
WINDOW, STEP, BANDS = 400, 160, 80
DECADES = 8  # of power that are kept, below the loudest
BATCH_SIZE = 8


@pipeline_def(num_threads=4)
def whisper_features(paths, on_gpu):
    files, _ = fn.readers.file(files=paths)
    signal, _ = fn.decoders.audio(files, downmix=True, sample_rate=RATE)
    if on_gpu:
        signal = signal.gpu()
    signal = fn.slice(signal, start=[0], shape=[SAMPLES], axes=[0], out_of_bounds_policy="pad")

    periodic_hann = np.hanning(WINDOW + 1)[:-1].tolist()
    power = fn.spectrogram(signal, window_length=WINDOW, window_step=STEP, window_fn=periodic_hann)
    bands = fn.mel_filter_bank(power, sample_rate=RATE, nfilter=BANDS)[:, :-1]
    logarithm = fn.to_decibels(bands, multiplier=1, reference=1, cutoff_db=-10)
    logarithm = math.max(logarithm, fn.reductions.max(logarithm) - DECADES)
    return (logarithm + 4) / 4


def feature_batches(paths, on_gpu=False):
    """Arrays of shape (files, 80, 3000)."""
    size = min(BATCH_SIZE, len(paths))
    pipeline = whisper_features(paths, on_gpu, batch_size=size, device_id=0 if on_gpu else None)
    for first in range(0, len(paths), size):
        (features,) = pipeline.run()
        yield features.as_cpu().as_array()[: len(paths) - first]


def transcriber(name):
    """A function from a batch of features to their texts."""
    import torch
    from transformers import WhisperForConditionalGeneration, WhisperTokenizer

    model = WhisperForConditionalGeneration.from_pretrained(name)
    tokenizer = WhisperTokenizer.from_pretrained(name)

    def transcribe(features):
        tokens = model.generate(torch.tensor(features))
        return tokenizer.batch_decode(tokens, skip_special_tokens=True)

    return transcribe


def describe(features):
    return [f"{each.shape}, from {each.min():.2f} to {each.max():.2f}" for each in features]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+")
    parser.add_argument("--gpu", action="store_true", help="compute the features there")
    parser.add_argument("--model", help="a Whisper model with 80 bands: a hub name or a folder")
    options = parser.parse_args()

    to_text = transcriber(options.model) if options.model else describe
    batches = feature_batches(options.files, options.gpu)
    texts = (text for features in batches for text in to_text(features))
    for path, text in zip(options.files, texts):
        print(f"{path}: {text.strip()}")


if __name__ == "__main__":
    main()
