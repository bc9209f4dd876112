<!-- Nav2's behaviour tree for several goals, with recoveries that spare the camera's blind range.

     reset_distance is the side of the square, round the robot, that is kept. Half of it must reach
     past raytrace_min_range, as seen from the camera. -->
<root BTCPP_format="4" main_tree_to_execute="Navigate">
  <BehaviorTree ID="Navigate">
    <RecoveryNode number_of_retries="8">
      <PipelineSequence>
        <RateController hz="1.0">
          <ReactiveSequence>
            <RemovePassedGoals input_goals="{goals}" output_goals="{goals}" radius="0.7"/>
            <ComputePathThroughPoses goals="{goals}" path="{path}" planner_id="GridBased"/>
          </ReactiveSequence>
        </RateController>
        <FollowPath path="{path}" controller_id="FollowPath"/>
      </PipelineSequence>
      <ReactiveFallback>
        <GoalUpdated/>
        <RoundRobin>
          <Sequence>
            <ClearCostmapExceptRegion reset_distance="3.0" service_name="local_costmap/clear_except_local_costmap"/>
            <ClearCostmapExceptRegion reset_distance="3.0" service_name="global_costmap/clear_except_global_costmap"/>
          </Sequence>
          <Wait wait_duration="5"/>
          <!-- From farther back, the camera sees whether a near obstacle has gone. -->
          <BackUp backup_dist="0.3" backup_speed="0.1"/>
          <Spin spin_dist="1.57"/>
        </RoundRobin>
      </ReactiveFallback>
    </RecoveryNode>
  </BehaviorTree>
</root>
