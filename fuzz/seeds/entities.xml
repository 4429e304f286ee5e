<?xml version="1.0"?>
<!-- 3a3c263b-84b2-486a-aadf-55e88cec3357 -->
<scene><entity model="0906f4eb-c3f0-431b-bcea-132c88ab0c3f"/><model><![CDATA[0906f4ebc3f0431bbcea132c88ab0c3f]]></model></scene>
