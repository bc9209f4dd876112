cstereo_rig: 1
length_unit: m
image_size: [384, 240]
left:
  focal_px: [312, 312]
  principal_point_px: [191.5, 119.5]
right:
  focal_px: [312, 312]
  principal_point_px: [191.5, 119.5]
translation: [-0.16, 0, 0]
