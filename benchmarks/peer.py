"""The peer: a frozen video transformer (X-CLIP, ViT-B/32) with a linear SVM on its embeddings.

It is what someone without a GPU would try first. `python benchmarks/peer.py VIDEO` is its whole
script for one clip.
"""

import sys
import time

import av
import numpy as np
import torch
from transformers import XCLIPModel

WEIGHTS = "microsoft/xclip-base-patch32"
N_FRAMES, SIDE = 8, 224
IMAGENET_MEAN = torch.tensor([0.485, 0.456, 0.406])
IMAGENET_DEVIATION = torch.tensor([0.229, 0.224, 0.225])


class Peer:
    """Runs in bfloat16 if that is quicker on this processor."""

    def __init__(self, threads=2, choose_precision=True):
        torch.set_num_threads(threads)
        self.model = XCLIPModel.from_pretrained(WEIGHTS).eval()
        if choose_precision:
            in_float32 = self._best_time()
            self.model.to(torch.bfloat16)
            if self._best_time() > in_float32:
                self.model = XCLIPModel.from_pretrained(WEIGHTS).eval()

    def embed(self, path):
        """The embedding of eight evenly spaced frames of a video."""
        with av.open(str(path)) as container:
            frames = list(container.decode(video=0))
        chosen = np.rint(np.linspace(0, len(frames) - 1, N_FRAMES)).astype(int)
        return self.embed_frames([picture_of(frames[index]) for index in chosen])

    @torch.inference_mode()
    def embed_frames(self, pictures):
        """The embedding of eight RGB pictures."""
        pixels = (torch.from_numpy(np.stack(pictures)) / 255 - IMAGENET_MEAN) / IMAGENET_DEVIATION
        pixels = pixels.permute(0, 3, 1, 2)
        if pixels.shape[2:] != (SIDE, SIDE):
            pixels = torch.nn.functional.interpolate(pixels, (SIDE, SIDE), mode="bilinear")
        each = self.model.vision_model(pixel_values=pixels.to(self.model.dtype)).pooler_output
        whole = self.model.mit(self.model.visual_projection(each).unsqueeze(0), return_dict=True)
        return whole.pooler_output.squeeze(0).float().numpy()

    def _best_time(self):
        times = []
        for _ in range(3):
            start = time.perf_counter()
            self.embed_frames(np.zeros((N_FRAMES, SIDE, SIDE, 3), np.uint8))
            times.append(time.perf_counter() - start)
        return min(times)


def picture_of(frame):
    """A decoded frame as the peer takes it."""
    return frame.reformat(SIDE, SIDE, "rgb24", interpolation="BICUBIC").to_ndarray()


def peer_answers(embeddings, labels, train, test):
    """The labels that an SVM of the `train` rows gives to the `test` rows."""
    from sklearn import pipeline, preprocessing, svm

    steps = preprocessing.StandardScaler(), preprocessing.Normalizer(), svm.LinearSVC(C=10)
    fitted = pipeline.make_pipeline(*steps).fit(embeddings[train], labels[train])
    return fitted.predict(embeddings[test])


if __name__ == "__main__":
    print(Peer(choose_precision=False).embed(sys.argv[1])[:4])
