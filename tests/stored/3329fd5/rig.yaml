cstereo_rig: 1
length_unit: m
image_size: [640, 480]
left:
  focal_px: [520, 521]
  principal_point_px: [319.5, 238.25]
  lens: rational
  distortion: [-0.28, 0.07, 0.001, -0.002, 0.01, 0.02, 0.03, 1.0e-05]
  prism_and_tilt: [0.001, -0.002, 0.003, -0.004, 0.005, -0.006]
right:
  focal_px: [522, 523]
  principal_point_px: [321.5, 240.75]
  lens: radial-tangential
  distortion: [-0.1, 0.02, 0.003, -0.004, 0.005]
  skew_px: 0.75
# A point p in the left camera's axes is rotation * p + translation in the right one's.
rotation:
  - [1, 0, 0]
  - [0, 0.96, -0.28]
  - [0, 0.28, 0.96]
translation: [-0.125, 0.002, -0.001]
