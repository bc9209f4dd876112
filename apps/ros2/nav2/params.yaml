# What cstereo's scans need of Nav2, on Humble or Jazzy. docs/navigation.md gives the reasons.
# Merge these entries into your copy of nav2_bringup's nav2_params.yaml. Cells are 5 cm, as there.

local_costmap:
  local_costmap:
    ros__parameters:
      width: 7  # Half of it must reach past raytrace_max_range, as seen from the camera.
      height: 7
      plugins: [voxel_layer, stereo_layer, inflation_layer]  # Without a lidar, drop the first.
      stereo_layer:  # Of its own, or a lidar would clear the low obstacles that it passes over.
        plugin: nav2_costmap_2d::ObstacleLayer
        min_obstacle_height: -1.0  # The scan lies so near the floor that a tilt puts it beneath.
        observation_sources: marks clears
        marks:
          topic: /stereo/scan
          data_type: LaserScan
          marking: true
          clearing: false
          min_obstacle_height: -1.0
          max_obstacle_height: 2.0
          obstacle_max_range: 2.85  # Three cells less than raytrace_max_range.
          expected_update_rate: 0.5  # A period, in seconds.
        clears:
          topic: /stereo/scan_clear
          data_type: LaserScan
          marking: false
          clearing: true
          min_obstacle_height: -1.0
          max_obstacle_height: 2.0
          raytrace_min_range: 1.0  # SET THIS: blind_range_m of /diagnostics, and three cells more.
          raytrace_max_range: 3.0

global_costmap:
  global_costmap:
    ros__parameters:
      plugins: [static_layer, obstacle_layer, stereo_layer, inflation_layer]
      # The same layer, or the planner would lead through what only the camera sees.
      stereo_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        min_obstacle_height: -1.0
        observation_sources: marks clears
        marks:
          topic: /stereo/scan
          data_type: LaserScan
          marking: true
          clearing: false
          min_obstacle_height: -1.0
          max_obstacle_height: 2.0
          obstacle_max_range: 2.85
          expected_update_rate: 0.5
        clears:
          topic: /stereo/scan_clear
          data_type: LaserScan
          marking: false
          clearing: true
          min_obstacle_height: -1.0
          max_obstacle_height: 2.0
          raytrace_min_range: 1.0
          raytrace_max_range: 3.0

# These trees' recoveries spare the obstacles that are too near to be seen again.
bt_navigator:
  ros__parameters:
    default_nav_to_pose_bt_xml: $(find-pkg-share cstereo_ros)/nav2/to_pose.xml
    default_nav_through_poses_bt_xml: $(find-pkg-share cstereo_ros)/nav2/through_poses.xml

# When the scan stops, Humble's controller only falls silent. This is what then brakes.
velocity_smoother:
  ros__parameters:
    velocity_timeout: 0.2

# Jazzy's also stops the robot when a source is stale. Humble's ignores that source.
collision_monitor:
  ros__parameters:
    observation_sources: [scan, stereo]  # Without a lidar, drop the first.
    stereo:
      type: scan
      topic: /stereo/scan
      source_timeout: 0.5
