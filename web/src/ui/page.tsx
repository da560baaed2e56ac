import { Fragment, type ReactNode } from "react";

interface PageProps {
  title: string;
  /** A link to the list that this page belongs to. */
  parent?: ReactNode;
  /** Stands beside the title. */
  badges?: ReactNode;
  actions?: ReactNode;
  /** The body takes the window's height, with no padding, and scrolls its own parts. */
  fill?: boolean;
  children: ReactNode;
}

export function Page({ title, parent, badges, actions, fill, children }: PageProps) {
  return (
    <div className="page column" data-fill={fill || undefined}>
      <title>{`${title} · Tellwatch`}</title>
      <header className="page-header row wrap">
        <div className="page-title row">
          {parent && <span className="page-parent">{parent}</span>}
          <h1 className="truncate" title={title}>
            {title}
          </h1>
          {badges}
        </div>
        {actions && <div className="row wrap">{actions}</div>}
      </header>
      <div className="page-body stack loose grow">{children}</div>
    </div>
  );
}

interface CardProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Card({ title, description, actions, children }: CardProps) {
  return (
    <section className="card">
      <header>
        <div className="grow">
          <h2>{title}</h2>
          {description && <p className="muted small">{description}</p>}
        </div>
        {actions}
      </header>
      <div className="card-body stack">{children}</div>
    </section>
  );
}

/** Names and their values. A value that is null, undefined or false is left out. */
export function Facts({ facts }: { facts: [name: string, value: ReactNode][] }) {
  return (
    <dl className="facts">
      {facts.map(
        ([name, value]) =>
          value != null &&
          value !== false && (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}
