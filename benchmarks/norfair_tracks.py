"""The tracking peer, untuned: MOG2, a clean-up, and Norfair on the boxes. Prints one row a box."""

import sys

import cv2
import numpy as np
from norfair import Detection, Tracker

MIN_AREA = 200

video = cv2.VideoCapture(sys.argv[1])
background = cv2.createBackgroundSubtractorMOG2()
tracker = Tracker(distance_function="iou", distance_threshold=0.7)
frame = 0
while (image := video.read()[1]) is not None:
    frame += 1
    mask = cv2.threshold(background.apply(image), 200, 255, cv2.THRESH_BINARY)[1]
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    boxes = [box for box in cv2.connectedComponentsWithStats(mask)[2][1:] if box[4] >= MIN_AREA]
    detections = [Detection(np.array([[x, y], [x + w, y + h]], float)) for x, y, w, h, _ in boxes]
    for tracked in tracker.update(detections):
        corner, opposite = tracked.estimate
        print(frame, tracked.id, *corner, *(opposite - corner))
