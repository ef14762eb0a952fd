<mujoco>
  <!-- Props are Z-up. Each stands on a box, which MuJoCo rests on four contacts under any options.
       A stage recolours what has the material "paint". -->
  <default>
    <default class="seen"><geom contype="0" conaffinity="0" mass="0" material="paint"/></default>
    <default class="solid"><geom type="box" conaffinity="15" group="4" density="900"/></default>
  </default>
  <asset>
    <material name="steel" rgba="0.72 0.73 0.76 1" specular="0.8"/>
    <material name="brass" rgba="0.85 0.68 0.25 1" specular="0.8"/>
    <material name="white" rgba="0.96 0.95 0.91 1"/>
    <material name="black" rgba="0.06 0.06 0.07 1"/>
  </asset>
</mujoco>
