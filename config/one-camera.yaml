# DOOR_PASSWORD=... streamseg run --config config/one-camera.yaml
cameras:
  door:
    # ${NAME} is read from the environment, so the file holds no secret.
    url: rtsp://viewer:${DOOR_PASSWORD}@door.example:554/stream1
