<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS over shared memory alone, with room for a few clouds: nothing leaves this machine. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>memory</transport_id>
      <type>SHM</type>
      <maxMessageSize>33554432</maxMessageSize>
      <segment_size>134217728</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="memory" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>memory</transport_id></userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
