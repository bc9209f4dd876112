cstereo_rig: 2
length_unit: m
image_size: [640, 480]
swapped: true  # The right camera's images come as the left ones.
left:
  focal_px: [520, 521]
  principal_point_px: [319.5, 238.25]
  lens: equidistant
  distortion: [0.1, -0.02, 0, 0]
  trusted_angle_rad: 0.5  # No depth further from the axis: the lens is unknown there.
right:
  focal_px: [522, 523]
  principal_point_px: [321.5, 240.75]
  lens: equidistant
  distortion: [0.09, -0.02, 0, 0]
  trusted_angle_rad: 0.625  # No depth further from the axis: the lens is unknown there.
# A point p in the left camera's axes is rotation * p + translation in the right one's.
rotation:
  - [1, 0, 0]
  - [0, 1, 0]
  - [0, 0, 1]
translation: [-0.125, 0, 0]
