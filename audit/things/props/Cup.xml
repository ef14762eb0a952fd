<mujoco model="Prop_Cup">
  <!-- A low cup with a handle. -->
  <include file="common.inc"/>
  <asset><material name="paint" rgba="0.2 0.45 0.8 1"/></asset>
  <worldbody>
    <body name="Prop_Cup">
      <freejoint/>
      <geom class="seen" type="cylinder" size="0.031 0.004" pos="0 0 0.004"/>
      <replicate count="24" euler="0 0 15">
        <geom class="seen" type="box" size="0.002 0.0053 0.0305" pos="0.0345 0 0.0358" euler="0 8.5 0"/>
      </replicate>
      <geom class="solid" size="0.0210 0.0210 0.004" pos="0 0 0.004"/>
      <replicate count="8" euler="0 0 45">
        <geom class="solid" size="0.002 0.0129 0.0305" pos="0.0345 0 0.0358" euler="0 8.5 0"/>
      </replicate>
      <geom class="seen" type="capsule" size="0.004" fromto="0.0370 0 0.0520 0.0524 0 0.0540"/>
      <geom class="seen" type="capsule" size="0.004" fromto="0.0524 0 0.0540 0.0590 0 0.0400"/>
      <geom class="seen" type="capsule" size="0.004" fromto="0.0590 0 0.0400 0.0568 0 0.0340"/>
      <geom class="seen" type="capsule" size="0.004" fromto="0.0568 0 0.0340 0.0370 0 0.0200"/>
      <geom class="solid" size="0.012 0.004 0.0210" pos="0.0510 0 0.0360" density="300"/>
    </body>
  </worldbody>
</mujoco>
