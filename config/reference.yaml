# Every setting. The values are the defaults, except under `cameras` and `folders`.
# Times are in seconds. Places are [x, y] in fractions of the picture, from its top left.
# Relative paths start at this file. Options and STREAMSEG_* variables override the first five.

# data: streamseg-data            # events, pictures and queues; by default in the working folder
# redis: redis://:${REDIS_PASSWORD}@localhost:6379/0   # needed for roles in separate processes
host: 127.0.0.1
port: 8080                        # of `serve` and `run`; workers take only --port
# threads: 2                      # cores to spend on files

defaults:                         # for every camera and file; each may override any of these
  video:
    # fps: 25                     # ignore timestamps and count frames: for raw streams
    analysis_pixels: 150000       # halve the picture until it is this small
    timeout_s: 5                  # reopen a camera that is silent for this long
    rtsp_transport: tcp           # or udp
  motion:
    enabled: true
    model: adaptive               # or average, the plain moving average
    sensitivity: 0.5              # 0 to 1; raise it for fainter objects
    min_size: 0.02                # raise it to ignore animals
    min_duration_s: 0.4           # raise it for fewer, later tracks
    stationary_s: 5               # an object in one place for this long is stationary
    tamper: true                  # report a covered, blinded, defocused or turned camera
    ignore: []
    zones: {}
    lines: {}
  shots:
    enabled: true
    distance: combined            # or frame, histogram, block, edge
    # threshold: 0.3              # a fixed threshold in place of the adaptive one
  privacy: []

cameras:
  drive:
    url: rtsp://viewer:${DRIVE_PASSWORD:-}@drive.example:554/stream1   # ${NAME:-fallback}
    privacy:                      # blanked in every crop and keyframe
      - [[0.8, 0], [1, 0], [1, 0.4], [0.8, 0.4]]
    motion:
      sensitivity: 0.6
      ignore:                     # nothing here is motion: the clock overlay
        - [[0, 0], [0.3, 0], [0.3, 0.06], [0, 0.06]]
      zones:
        porch:
          polygon: [[0.1, 0.6], [0.5, 0.6], [0.5, 1], [0.1, 1]]
          dwell_s: 2
      lines:
        gate: {start: [0.6, 0.5], end: [0.6, 1]}
  workshop:
    url: /dev/video0
    enabled: false

folders:
  films:                          # its files appear as films/<path within the folder>
    path: /srv/films
    exclude: [trailers, "*.part.*"]
    motion:
      enabled: false
  yard:
    path: /srv/recordings/yard
    include: ["*.mp4"]            # only these, in place of the usual video extensions
    time_pattern: "%Y%m%d_%H%M%S" # where a file's name has its start
    timezone: Europe/Berlin       # of those names; by default this machine's
    one_camera: true              # a track runs on from one file into the next

cluster:
  radius: 0.42                    # raise it for fewer, looser clusters
  capacity: 10000                 # clusters remembered
