<Node name="ball"><RigidBody position="0 3 0"/><SphereCollisionModel radius="0.5" layer="toys"/></Node>
