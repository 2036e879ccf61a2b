"""A scene in SOFA's style, with a controller: python3 -m graze fountain.py --steps 300"""
import graze


class Fountain(graze.Controller):
    """Throws the ball up again each time that it has nearly landed, and halves gravity."""

    def __init__(self, root: graze.Node) -> None:
        super().__init__(name="fountain")
        self.root = root

    def onAnimateBeginEvent(self, event: dict[str, float]) -> None:
        body = self.root.ball.body
        if body.position.value[1] < 0.6 and body.velocity.value[1] < 0:
            print(f"thrown at {self.root.time.value:.1f} s")
            body.velocity.value = [0, 3, 0]
            self.root.gravity = self.root.gravity.value / 2


def createScene(root: graze.Node) -> None:
    root.gravity = [0, -10, 0]
    root.dt = 0.01
    root.addObject("CollisionPipeline")
    root.addChild("floor").addObject("PlaneCollisionModel", normal=[0, 1, 0], d=0)
    ball = root.addChild("ball")
    ball.addObject("RigidBody", name="body", position=[0, 5.6, 0])
    ball.addObject("SphereCollisionModel", radius=0.25)
    root.addObject(Fountain(root))
