<mujoco model="Prop_KeyChain">
  <!-- A ring with two keys and a coloured tag. -->
  <include file="common.inc"/>
  <asset><material name="paint" rgba="0.85 0.15 0.15 1"/></asset>
  <worldbody>
    <body name="Prop_KeyChain">
      <freejoint/>
      <replicate count="12" euler="0 0 30">
        <geom class="seen" material="steel" type="capsule" size="0.0013" fromto="0.013 -0.0035 0.004 0.013 0.0035 0.004"/>
      </replicate>
      <frame pos="0.011 0.006 0.002" euler="0 0 20">
        <geom class="seen" material="brass" type="cylinder" size="0.011 0.0012" pos="0.007 0 0"/>
        <geom class="seen" material="brass" type="box" size="0.018 0.003 0.001" pos="0.033 0 0"/>
        <replicate count="3" offset="0.007 0 0">
          <geom class="seen" material="brass" type="box" size="0.002 0.003 0.001" pos="0.034 -0.005 0"/>
        </replicate>
      </frame>
      <frame pos="0.011 -0.006 0.002" euler="0 0 -18">
        <geom class="seen" material="steel" type="cylinder" size="0.011 0.0012" pos="0.007 0 0"/>
        <geom class="seen" material="steel" type="box" size="0.018 0.003 0.001" pos="0.033 0 0"/>
        <replicate count="3" offset="0.007 0 0">
          <geom class="seen" material="steel" type="box" size="0.002 0.003 0.001" pos="0.034 -0.005 0"/>
        </replicate>
      </frame>
      <geom class="seen" type="box" size="0.02 0.014 0.004" pos="-0.032 0 0.004"/>
      <geom class="solid" size="0.057 0.029 0.004" pos="0.005 0 0.004"/>
    </body>
  </worldbody>
</mujoco>
