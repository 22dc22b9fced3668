def finish_step(accelerator, model, optimizer, scheduler):
    if accelerator.sync_gradients:
        accelerator.clip_grad_norm_(model.parameters(), 100.0)
    optimizer.step()  # expect
    scheduler.step()
