import torch


class PPO:
    def __init__(self, net, *, k_epochs=3, eps_clip=0.2):
        self.net = net
        self.k_epochs, self.eps_clip = k_epochs, eps_clip
        self.optimizer = torch.optim.Adam(net.parameters(), lr=3e-4)

    def evaluate(self, states, actions):
        return self.net(states).log_softmax(-1).gather(1, actions[:, None]).squeeze(1)

    def update(self, states, actions, old_logp, adv):
        logp = self.evaluate(states, actions)  # expect
        for _ in range(self.k_epochs):
            ratio = torch.exp(logp - old_logp)
            surrogate = torch.min(ratio * adv, ratio.clamp(1 - self.eps_clip, 1 + self.eps_clip) * adv)
            self.optimizer.zero_grad()
            (-surrogate.mean()).backward(retain_graph=True)  # expect
            self.optimizer.step()  # expect
